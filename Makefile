# The build tree mirrors an installation: build/bin/strata runs where it lies.
# Each folder's build.mk adds its files to ALL (to build) and INSTALLED (to copy).

PREFIX ?= /usr/local## where `make install` puts Strata
DESTDIR ?=## a staging folder put before PREFIX
BUILD ?= build## where everything generated goes
CFLAGS ?= -O2 -g## optimisation and debugging flags
MPICC ?=## the MPI compiler wrappers to build for (default: all that are found)
MANUAL ?= yes## no: leave out the man pages and completion, which need to run what is built
TESTS ?=## the files or folders under tests/ that `make test` runs (default: all)

# Not every shell expands the ~ of PREFIX=~/strata.
override PREFIX := $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(HOME)$(subst ^~,,^$(PREFIX)),$(PREFIX))
override PREFIX := $(if $(filter-out /%,$(firstword $(PREFIX))),$(CURDIR)/)$(PREFIX)

# Any text, as one word of the shell's.
quoted = '$(subst ','\'',$(1))'

VERSION := $(shell sed -n 's/^\#define STRATA_VERSION "\(.*\)"/\1/p' include/strata/base.h)
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes $(WERROR)
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -Iinclude
COMPILE = $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -MMD -MP $(CPPFLAGS) $(CFLAGS)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
.SECONDARY:

# Objects of the given sources, for code that is built once and without mpi.h.
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

# Goals that install packages first, or need none, must start without looking for any.
ifneq ($(filter-out help clean test demo dist deb uninstall format,$(or $(MAKECMDGOALS),all)),)
include $(BUILD)/found.mk
MPIS := $(strip $(foreach mpi,mpich openmpi,$(if $(MPICC_$(mpi)),$(mpi))))
include $(sort $(wildcard */build.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif

# Sets MPICC_x and MPILIB_x for each MPI family x, or stops with a list of what is missing.
$(BUILD)/found.mk: scripts/find-dependencies FORCE
	@mkdir -p $(@D)
	@CC=$(call quoted,$(CC)) CPPFLAGS=$(call quoted,$(CPPFLAGS)) scripts/find-dependencies $@ $(MPICC)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -DSTRATA_NO_MPI $(COMPILE) $(EXTRA_CFLAGS) -c $< -o $@

HEADERS := $(patsubst %,$(BUILD)/%,$(shell find include -name '*.h'))
ALL += $(HEADERS)
INSTALLED += $(HEADERS)

$(BUILD)/include/%: include/%
	@mkdir -p $(@D)
	@cp $< $@

.PHONY: all install uninstall test check demo bench lint format dist deb clean help FORCE

all: $(ALL) ## build for every MPI found; installs no package

install: all ## install under DESTDIR and PREFIX; the result may be moved
	@scripts/install '$(BUILD)' $(call quoted,$(DESTDIR)$(PREFIX)) $(patsubst $(BUILD)/%,%,$(INSTALLED))

uninstall: ## remove what `make install` put under DESTDIR and PREFIX
	@scripts/install --remove $(call quoted,$(DESTDIR)$(PREFIX))

test: ## install missing packages, then build and run the tests on every MPI
	@scripts/packages build test
	@$(MAKE) --no-print-directory check

check: all $(UNIT_TESTS) ## run the tests, installing nothing
	@tests/run '$(BUILD)' $(TESTS)

demo: ## install missing packages, then diagnose a bundled example that hangs
	@scripts/packages build
	@echo 'Building Strata; the first time takes some minutes.'
	@$(MAKE) --no-print-directory -s all
	@examples/demo '$(BUILD)'

bench: all ## measure overheads side by side; see docs/performance.md
	@bench/run '$(BUILD)'

lint: all ## run clang-format, clang-tidy and shellcheck
	@scripts/lint '$(BUILD)'

format: ## lay out all C and C++ sources
	@scripts/lint --format

dist: ## write strata-VERSION.tar.gz
	@packaging/make-tarball strata-$(VERSION).tar.gz '$(BUILD)'

deb: ## write a Debian package, strata_VERSION-1_ARCHITECTURE.deb
	@packaging/make-deb '$(BUILD)' $(VERSION)

clean: ## remove the build tree
	rm -rf '$(BUILD)'

help: ## list these targets and variables
	@awk -F '## ' '/^[a-z-]+:.*## / { sub(/:.*/, "", $$1); printf "make %-9s %s\n", $$1, $$2 } \
	    /^[A-Z_]+ \?=.*## / { sub(/ .*/, "=", $$1); variables = variables sprintf("%-14s %s\n", $$1, $$2) } \
	    END { printf "\n%s", variables }' Makefile tests/build.mk
