"""The command's arguments, the databases that it reads, and its errors."""

import json
import shutil

from checking import TENURE, Finished, InABuild, findings_in

# Enough to make a type managed, and far quicker to parse than Tenure's headers.
HEADER = """#pragma once
#include <stddef.h>
namespace tenure { template <class T> class Root {}; }
struct Node {};
inline tenure::Root<Node> root;
"""
FAULTY = '#include "node.hpp"\nNode* {};\n'
IN_A = ("a.cpp", 2, "pointer-in-global")
IN_B = ("b.cpp", 2, "pointer-in-global")


class Command(InABuild):
    def setUp(self) -> None:
        super().setUp()
        self.write("node.hpp", HEADER)
        self.write("a.cpp", FAULTY.format("a"))
        self.write("sub/b.cpp", FAULTY.format("b"))
        self.describe(["a.cpp", "sub/b.cpp"], "-I.")

    def write(self, name: str, text: str) -> None:
        (self.build / name).parent.mkdir(exist_ok=True)
        (self.build / name).write_text(text)

    def assert_fails(self, done: Finished, message: str, status: int = 2) -> None:
        self.assertIn(message, done.stderr)
        self.assertEqual(done.returncode, status)

    def test_format(self) -> None:
        done = self.check("a.cpp")
        self.assertEqual(done.stdout,
                         f"{self.build}/a.cpp:2:7: warning: the global 'a' holds 'Node *', which "
                         "points to a managed object where no collector sees it; hold a "
                         "tenure::Root [pointer-in-global]\n")
        self.assertEqual((done.returncode, done.stderr), (1, ""))

    def test_files_and_folders(self) -> None:
        self.assertEqual(findings_in(self.check("-j1")), [IN_A, IN_B])
        self.assertEqual(findings_in(self.check("sub/")), [IN_B])

    def test_net(self) -> None:
        done = self.check("--net")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_instantiation_is_noted(self) -> None:
        self.write("a.cpp", '#include "node.hpp"\n'
                            "template <class T> void f() { static T* kept; }\n"
                            "void g() { f<Node>(); }\n")
        self.assertRegex(self.check("a.cpp").stdout,
                         r"a.cpp:2:\d+: warning: .*\n.*a.cpp:3:\d+: note: instantiated here")

    def test_command_of_gcc(self) -> None:
        self.write("a.cpp", "static_assert(sizeof TEXT == 4);\nNode* a;\n")
        self.write("cmake_pch.hxx", '#pragma GCC system_header\n#include "node.hpp"\n')
        self.write("cmake_pch.hxx.gch", "not Clang's")
        self.write("node.hpp.gch", "not Clang's")
        self.write("flags.rsp", "-I . -fconcepts-diagnostics-depth=2")
        command = ('ccache g++ -std=gnu++23 -fno-ivopts -fcoroutines -Werror -Wlogical-op '
                   '"-DTEXT=\\"a b\\"" @flags.rsp -Winvalid-pch -include cmake_pch.hxx '
                   '-MD -MF a.d -o a.o -c a.cpp')
        entries = [{"directory": str(self.build), "file": file, "command": command}
                   for file in ("a.cpp", "cmake_pch.hxx.cxx", "plain.c")]
        self.database.write_text(json.dumps(entries), encoding="utf-8-sig")
        before = set(self.build.iterdir())
        done = self.check()
        self.assertEqual((findings_in(done), done.stderr), ([IN_A], ""))
        self.assertEqual(set(self.build.iterdir()), before)

    def test_unity_build(self) -> None:
        self.write("Unity/unity_0_cxx.cxx",
                   f'#include "{self.build}/a.cpp"\n\n#include "{self.build}/sub/b.cpp"\n')
        self.describe(["Unity/unity_0_cxx.cxx"], "-I.")
        self.assertEqual(findings_in(self.check()), [IN_A, IN_B])
        self.assertEqual(findings_in(self.check("sub/b.cpp")), [IN_B])

    def test_file_that_does_not_compile(self) -> None:
        self.write("a.cpp", "int broken = ;\n")
        done = self.check()
        self.assert_fails(done, "a.cpp:1:14: error: expected expression")
        self.assertEqual(findings_in(done), [IN_B])

    def test_unknown_files(self) -> None:
        self.assert_fails(self.check("absent.cpp"), "there is no")
        self.assert_fails(self.check("node.hpp"), "has no C++ command for")
        (self.build / "a.cpp").unlink()
        self.assert_fails(self.check(), "configure the build again")

    def test_bad_databases(self) -> None:
        for text, message in ((b"", "not JSON"), (b"[{", "not JSON"), (b"{}", "not a list"),
                              (b"[1]", "entry 1 needs"), (b'[{"file": "a.cpp"}]', "entry 1 needs"),
                              (b"[]", "no C++ commands"), ("[]".encode("utf-16"), "UTF-16")):
            self.database.write_bytes(text)
            self.assert_fails(self.check(), message)
        self.database.unlink()
        self.assert_fails(self.check(), "CMAKE_EXPORT_COMPILE_COMMANDS")

    def test_arguments(self) -> None:
        self.assert_fails(self.check("--fix"), "unexpected '--fix'")
        self.assert_fails(self.check("-j", "0"), "-j needs a number")
        self.assert_fails(self.check("-p"), "-p needs a value")
        self.assert_fails(self.check("-p", ""), "-p BUILD is required")
        self.assertIn("--net", self.check("--help").stdout)

    def test_without_the_checker(self) -> None:
        (self.build / "bin").mkdir()
        alone = self.build / "bin" / "tenure"
        shutil.copy(TENURE, alone)
        self.assert_fails(self.check(command=alone), "libclang-cpp-dev", 127)
