#!/bin/sh
# Runs Rainman on Windows Python under Wine: eval/windows.sh FOLDER [PYTEST ARGUMENTS...]
#
# Needs wine, micromamba, binutils and the .venv. FOLDER keeps the Wine prefix between runs. With
# no further argument it runs the main job (tests/windows) and the other tests that need no git.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1/home" && cd "$1" && shift
here=$PWD drive=$PWD/prefix/drive_c
packages=$drive/venv/Lib/site-packages
pip() { "$source/.venv/bin/uv" pip "$@" --quiet --python "$source/.venv/bin/python"; }

# Through pipes, since Wine's Python cannot take over this shell's files.
windows() {
    : | {
        code=0
        env -i HOME="$here/home" PATH=/usr/bin:/bin LANG=C.UTF-8 WINEPREFIX="$here/prefix" \
            WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= \
            WINEPATH='C:\Python312;C:\Python312\Library\bin' wine "$@" 2>&1 || code=$?
        echo "$code" >"$here/code"
    } | cat
    return "$(cat "$here/code")"
}

conda() {
    [ -d "$1" ] || micromamba create --quiet --yes --platform win-64 --prefix "$here/$1" \
        --override-channels --channel conda-forge "$2"
}

if [ ! -f ready ]; then
    conda winpy python=3.12
    conda msys m2-bash
    mkdir -p "$drive/Python312" "$drive/msys/tmp"
    cp -r winpy/. "$drive/Python312"
    cp -r msys/Library/. "$drive/msys"
    rm -rf "$drive/Python312/lib" "$drive/Python312/DLLs/_wmi.pyd" # Wine 8 crashes in WMI
    windows winecfg -v win10
    # Rust wheels import ProcessPrng, which Wine 8 lacks.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >b.def
    ld -m i386pep --dll -e 0 -o "$drive/windows/system32/bcryptprimitives.dll" b.def
    windows 'C:\Python312\python.exe' -m venv --without-pip 'C:\venv'
    pip install --python-platform windows --python-version 3.12 --only-binary :all: \
        --target "$packages" --requirement "$source/scripts/requirements.txt" \
        --requirement "$source/scripts/requirements-encryption.txt" \
        botocore obstore pyrage grimp hypothesis playwright psutil pytest pytest-xdist uv \
        'numpy<2' # later ones crash Wine 8
    echo 'import _winapi; vars(_winapi).pop("CopyFile2", 0)' >"$packages/wine.pth" # not in Wine 8
    printf 'C:\\src%s\n' '' '\hooks' '\ingest' '\mcp_server' >"$packages/rainman.pth"
    : >ready
fi

mkdir -p "$drive/src"
git -C "$source" ls-files -z --cached --others --exclude-standard |
    tar -C "$source" --null -T - -cf - | tar -C "$drive/src" -xf -
cd "$drive/src"
if [ $# = 0 ]; then
    # These need an agent's CLI, a shell that can fork, or a browser.
    set -- tests --ignore tests/e2e --ignore tests/install --ignore tests/viewer/test_page.py
fi
windows 'C:\venv\Scripts\python.exe' -m pytest -q -p no:cacheprovider --tb=short "$@"
