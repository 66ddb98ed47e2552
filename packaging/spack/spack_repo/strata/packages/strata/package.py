# SPDX-License-Identifier: BSD-3-Clause

import os

from spack_repo.builtin.build_systems.makefile import MakefilePackage

from spack.package import *


class Strata(MakefilePackage):
    """Names the rank and the line when an MPI job hangs, slows down or computes garbage.
    Underneath is a stack of PMPI tools that replaces PnMPI."""

    # `make dist` writes the tarball. A recipe inside it cannot hold its checksum.
    url = f"file://{os.getcwd()}/strata-0.1.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    version("0.1.0")

    variant("libclang", default=False, description="Build `strata cc`, for types on the heap")

    depends_on("c", type="build")
    depends_on("gawk", type="build")
    depends_on("binutils", type=("build", "run"))
    depends_on("mpi")
    depends_on("elfutils")
    depends_on("jansson")
    depends_on("xxhash")
    depends_on("zlib-api")
    # These two are opened when first needed, by way of the run path.
    depends_on("libunwind")
    depends_on("netlib-lapack+lapacke+shared")
    depends_on("llvm+clang", when="+libclang")

    requires("platform=linux", msg="Strata needs Linux and glibc")

    # `make test` would install Debian's packages.
    build_time_test_callbacks = []

    sanity_check_is_file = ["bin/strata", "lib/libstrata.so"]

    @property
    def build_targets(self):
        llvm = self.spec["llvm"].prefix if self.spec.satisfies("+libclang") else "/nonexistent"
        return [f"PREFIX={self.prefix}", f"MPICC={self.spec['mpi'].mpicc}", f"LLVM_PREFIX={llvm}"]

    @property
    def install_targets(self):
        return ["install", *self.build_targets]

    def test_presets(self):
        """check that the presets' modules are installed"""
        strata = Executable(self.prefix.bin.strata)
        for preset in ("default", "perf", "verify"):
            strata("config", "--with", preset)
