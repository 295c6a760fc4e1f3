@echo off
rem Windows picks this file where "rainman" is started without a shell. It hands over to Git's sh.
setlocal
if defined CLAUDE_CODE_GIT_BASH_PATH set "RAINMAN_SH=%CLAUDE_CODE_GIT_BASH_PATH%"
for %%G in (git.exe) do set "RAINMAN_GIT=%%~dp$PATH:G"
if not exist "%RAINMAN_SH%" if defined RAINMAN_GIT set "RAINMAN_SH=%RAINMAN_GIT%..\bin\sh.exe"
if not exist "%RAINMAN_SH%" if defined RAINMAN_GIT set "RAINMAN_SH=%RAINMAN_GIT%..\..\bin\sh.exe"
if not exist "%RAINMAN_SH%" set "RAINMAN_SH=%ProgramFiles%\Git\bin\sh.exe"
if not exist "%RAINMAN_SH%" (
    echo rainman: needs Git for Windows 1>&2
    exit /b 1
)
"%RAINMAN_SH%" "%~dp0rainman" %*
