import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rainman_ingest.repository.outline import LANGUAGES, outline

APACHE = """\
/*
 * Copyright 2020 Example Corp.
 *
 * Licensed under the Apache License, Version 2.0 (the "License");
 *
 *     http://www.apache.org/licenses/LICENSE-2.0
 *
 * Unless required by applicable law, software is distributed on an "AS IS" BASIS.
 */
"""

CASES = {
    "retry.py": (
        "#!/usr/bin/env python\n# Copyright 2020 Example. MIT License.\n"
        '"""Retries calls.\n\nMore."""\n'
        "import typing as t\nif t.TYPE_CHECKING:\n    import x\nLIMIT = 3\n"
        'TEXT = """\ndef in_a_string(): ...\n"""\n'
        "class Policy:\n    def wait(self):\n        def inner(): ...\n    def _own(self): ...\n"
        "class _Hidden:\n    def method(self): ...\n"
        "if x:\n    async def retry(): ...\n",
        "Retries calls.",
        ["LIMIT", "TEXT", "Policy", "retry", "wait"],
    ),
    "listed.py": (
        "# -*- coding: utf-8 -*-\n# Reads the ledger.\nfrom a import b\n"
        "__all__ = ['read', 'b']\ndef read(): ...\ndef helper(): ...\n",
        "Reads the ledger.",
        ["read", "b"],
    ),
    "bare.py": (
        "from __future__ import annotations\nif t.TYPE_CHECKING:\n    pass\n"
        "def load(\n    a: int,\n"
        ') -> int:\n    """Load a cart. Slowly."""\n',
        "load: Load a cart.",
        ["load"],
    ),
    "queue.js": (
        "'use strict';\n/* eslint-disable no-var */\n// Queues uploads for later.\n\n"
        "const slashes = /\\/*/;\nfunction push() {}\nfunction own() {}\n"
        "module.exports = { push, drain: own2 };\nexports.size = 1;\n",
        "Queues uploads for later.",
        ["push", "drain", "size"],
    ),
    "Cart.tsx": (
        APACHE + "import x from 'y'\nconst text = `\nexport const fake = 1`\n"
        "/** Shows the {@link Basket} of a user. */\nexport default class Cart extends View {\n"
        "  private hide() {}\n  async total<T>(a: T) {\n    sum(a)\n"
        "    return <p>it's</p>\n  }\n}\n"
        "export interface Props {}\nexport type Id = string\nexport { a as renamed }\n",
        "Shows the Basket of a user.",
        ["Cart", "Props", "Id", "renamed", "total"],
    ),
    "pool.go": (
        "// Copyright 2020 Example. All rights reserved.\n\n//go:build linux\n\n"
        '// Package pool reuses connections.\npackage pool\n\nimport "net"\n\n'
        "const (\n\tMaxIdle = 4\n\tminIdle = 1\n)\ntype Pool[T any] struct{}\n"
        "func (p *Pool[T]) Get() {}\nfunc New() {}\nfunc dial() {}\n",
        "Package pool reuses connections.",
        ["Pool", "New", "MaxIdle", "Get"],
    ),
    "cache.rs": (
        "// SPDX-License-Identifier: MIT\n\n//! Caches pages on disk.\nuse std::io;\n"
        "pub struct Cache<'a> { name: &'a str }\nimpl Cache<'_> {\n    pub async fn get() {}\n"
        '    fn own() { r#"\npub fn fake() {}"#; }\n}\npub const fn size() {}\n',
        "Caches pages on disk.",
        ["Cache", "size", "get"],
    ),
    "Invoice.java": (
        APACHE + "package a.b;\nimport java.util.List;\n/**\n * A bill for <b>one</b> order.\n"
        ' * @author someone\n */\n@Entity(name = "x")\npublic final class Invoice {\n'
        "  public static final int DAYS = 30;\n  private void hide() { if (a) { b(); } }\n"
        "  @Override public List<Line> lines(int n) { return of('}'); }\n"
        "  public interface Sink { void accept(Invoice i); }\n}\n",
        "A bill for one order.",
        ["Invoice", "DAYS", "lines", "Sink", "accept"],
    ),
    "ring.c": (
        "/* A ring buffer for audio frames.\n * Copyright (c) 2020 Example\n */\n#include <a.h>\n"
        "#define OPEN {\nint declared_only(void);\nstatic int own(void) { return 0; }\n"
        "struct ring *\nring_new(size_t n)\n{\n  if (n) { call(n); }\n}\n",
        "A ring buffer for audio frames.",
        ["ring_new"],
    ),
    "ring.h": (
        '#ifndef RING_H\n// Frames in a ring.\n\nextern "C" {\ntypedef struct { int a; } ring_t;\n'
        "typedef void (*ring_cb)(int);\nAPI int ring_push(ring_t *r);\n}\n#endif\n",
        "Frames in a ring.",
        ["ring_t", "ring_cb", "ring_push"],
    ),
    "arena.hpp": (
        APACHE + "#include <vector>\nnamespace db {\n// Hands out memory in blocks.\n"
        "template <class T> class DB_EXPORT Arena : public Base {\n  void Own();\n public:\n"
        "  ~Arena();\n  char* Allocate(size_t n) { return Own(); }\n private:\n"
        "  void Grow();\n};\n}\n",
        "Hands out memory in blocks.",
        ["Arena", "Allocate"],
    ),
    "Clock.cs": (
        "// Copyright (c) Example. Licensed under the MIT license.\n"
        "using System;\nnamespace A.B\n{\n"
        '/// <summary>\n/// Tells the <see cref="Time"/> in tests.\n/// </summary>\n'
        "[Serializable]\npublic sealed class Clock\n{\n  public DateTime Now { get; set; }\n"
        '  void Own() { Say(@"\\"); }\n  public T Advance<T>(int days) => Move(days);\n}\n}\n',
        "Tells the Time in tests.",
        ["Clock", "Now", "Advance"],
    ),
    "signals.py": (
        "from a import Signal as Signal, other\nstarted = Signal()\ndef send():\n    inner = 1\n",
        "",
        ["send", "Signal", "started"],
    ),
    "Plain.java": (APACHE + "package a;\nclass Plain {}\n", "", ["Plain"]),
    "old.py": ("# import os\n# from a import b\nprint 'two'\ndef run(): pass\n", "", ["run"]),
}


@pytest.mark.parametrize("path", CASES)
def test_an_outline_has_the_purpose_and_the_public_names(path):
    text, purpose, names = CASES[path]
    found = outline(path, text)
    assert (found.purpose, found.names) == (purpose, names)


def test_a_purpose_below_the_licence_in_the_same_comment_is_found():
    text = APACHE.replace(" */", " *\n * Packs keys with a shared prefix.\n */") + "#include <a>\n"
    assert outline("block.cc", text).purpose == "Packs keys with a shared prefix."


PIECES = ["/*", "*/", "//", '"', "'", "`", '"""', "\\", "{", "}", "(", ";", "\n", " ", "#", "<"]
PIECES += ["class A", "def f", "pub fn g", "export ", "typedef", "public ", "func H", "=", ":"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(LANGUAGES)), st.lists(st.sampled_from(PIECES), max_size=40))
def test_a_broken_file_gives_only_names_that_it_holds(suffix, pieces):
    text = "".join(pieces)
    assert all(name in text for name in outline(f"a{suffix}", text).names)
