# `make` fills build/ with the layout of an installation; README lists the other targets.
# TARGET_CC is the GCC that the plugin will be loaded into; unless it is a cross compiler, just set CC.

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
ifeq ($(origin CC),default)
CC := gcc
endif
TARGET_CC ?= $(CC)
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

# The other goals start afresh once the packages are there, since the compiler may be among them.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.PHONY: $(MAKECMDGOALS)
.NOTPARALLEL:
deps:
	@CC='$(CC)' tools/install-packages $(addprefix --for=,$(or $(filter-out deps,$(MAKECMDGOALS)),check))
$(filter-out deps,$(MAKECMDGOALS)): deps
	@$(MAKE) --no-print-directory -j$$(nproc) $@
else

# A target with no operating system is built in a folder of its own, and takes the host's tools.
BARE_TARGET := $(strip $(foreach machine,$(shell $(TARGET_CC) -dumpmachine 2>/dev/null),$(if $(findstring linux,$(machine)),,$(machine))))
HOST_BUILD := $(BUILD)
override BUILD := $(BUILD)$(addprefix /,$(BARE_TARGET))

OBJ := $(BUILD)/obj
GCC_VERSION = $(shell $(TARGET_CC) -dumpfullversion)
GCC_PLUGIN_DIR = $(shell $(TARGET_CC) -print-file-name=plugin)
TOOL_PACKAGES := glib-2.0 json-c libdw libelf sqlite3 yaml-0.1 zlib
# Z3 is loaded when it is needed (tools/solver/z3.h), so it is not linked.
Z3_SONAME = $(shell objdump -p $$(pkg-config --variable=libdir z3)/libz3.so | sed -n 's/ *SONAME *//p')
TOOL_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(TOOL_PACKAGES) z3))
TOOL_LIBS = $(shell pkg-config --libs $(TOOL_PACKAGES)) -lcsv -lglpk -lZydis -lm

# Only .ci/run asks for -Werror: a newer compiler or library has new warnings, which must stop no user.
COMMON := -I. -D_GNU_SOURCE -DBLKFLOW_VERSION='"$(VERSION)"' -Wall -Wextra $(if $(BLKFLOW_WERROR),-Werror)
C_OPTIONS := -std=c11 $(COMMON)
CXX_OPTIONS = -std=gnu++17 -fno-rtti -fno-exceptions $(COMMON) -isystem $(GCC_PLUGIN_DIR)/include
SHARED := -fPIC -fvisibility=hidden

objects = $(patsubst %,$(OBJ)/%.o,$(basename $(wildcard $(1))))
COMMON_OBJECTS := $(call objects,plugin/common/*.c)
CORE_OBJECTS := $(COMMON_OBJECTS) $(call objects,plugin/core/*.c)
C_OBJECTS := $(call objects,plugin/c/*.cc plugin/internals/lookahead.cc)
CXX_OBJECTS := $(call objects,plugin/cxx/*.cc plugin/internals/cxx_*.cc)
GCC_OBJECTS := $(filter-out $(C_OBJECTS) $(CXX_OBJECTS),$(call objects,plugin/*.cc plugin/*/*.cc))
# preload*.c go into the shared library alone, linked*.c into the archive alone.
RT_OBJECTS := $(patsubst %.c,$(OBJ)/target/%.o,$(filter-out %/narrow.c %_musl.c,$(wildcard rt/common/*.c rt/linux/*.c)))
# Those are for 64-bit glibc. For another target they are the host's, and `blkflow cc` builds one from these.
RT_SOURCES := $(filter-out rt/linux/preload% rt/common/program.%,$(wildcard rt/common/* rt/linux/* rt/format/*)) rt/include/blkflow.h
RT_CC := $(if $(filter 2,$(shell $(TARGET_CC) -E -dM -xc -include features.h - </dev/null 2>&1 | grep -cE 'define __(LP64|GLIBC)__ ')),$(TARGET_CC),$(CC))
TOOL_OBJECTS := $(COMMON_OBJECTS) $(call objects,tools/*/*.c tools/*/*/*.c rt/common/*.c)

PLUGIN = $(BUILD)/lib/blkflow.so $(BUILD)/lib/blkflow-$(GCC_VERSION).so \
	$(BUILD)/lib/blkflow++-$(GCC_VERSION).so
RUNTIME := $(BUILD)/lib/librtblk.so $(BUILD)/lib/librtblk.a $(patsubst rt/%,$(BUILD)/%,$(wildcard rt/include/*.h))
RUNTIME += $(addprefix $(BUILD)/lib/blkflow-linux/,$(RT_SOURCES))
RUNTIME += $(if $(filter x86_64-%,$(shell $(RT_CC) -dumpmachine 2>&1)),$(BUILD)/lib/blkflow-i386/librtblk.so)
TOOLS := $(BUILD)/bin/blkflow $(BUILD)/bin/blkflow-analyze
DATA := $(BUILD)/lib/pkgconfig/blkflow.pc $(BUILD)/share/blkflow/blkflow.mk $(BUILD)/share/blkflow/automake.mk \
	$(patsubst tools/share/%,$(BUILD)/lib/cmake/blkflow/%,$(wildcard tools/share/*.cmake)) \
	$(addprefix $(BUILD)/share/bash-completion/completions/,blkflow blkflow-analyze) \
	$(patsubst doc/man/%,$(BUILD)/share/man/man1/%,$(wildcard doc/man/*.1))
ifneq ($(BARE_TARGET),)
# The runtime stays source, which `blkflow cc` compiles for the processor of each link.
RUNTIME := $(filter $(BUILD)/include/%,$(RUNTIME)) \
	$(addprefix $(BUILD)/lib/blkflow-bare/,compiler $(wildcard rt/bare/*.[ch]) rt/format/bare.h rt/format/coupling.h)
DATA := $(filter %.1 $(BUILD)/share/bash-completion/%,$(DATA))
endif

.PHONY: all plugin runtime tools check file-systems demo firmware-demo torture corpus compilers distributions peers bench lint install uninstall dist deb clean
.DELETE_ON_ERROR:

all: plugin runtime tools $(DATA)
plugin: $(PLUGIN)
runtime: $(RUNTIME)
tools: $(TOOLS)

$(OBJ)/plugin/%.o: EXTRA = $(SHARED) $(if $(BARE_TARGET),-DBLKFLOW_BARE)
$(OBJ)/target/rt/linux/preload_files.o: EXTRA = -O2 -foptimize-sibling-calls
$(OBJ)/tools/%.o: EXTRA = $(TOOL_CFLAGS)

$(OBJ)/tools/solver/z3.o $(OBJ)/tools/solver/z3.c.tidy: TOOL_CFLAGS += -DZ3_SONAME='"$(Z3_SONAME)"'

$(OBJ)/tools/qualify/subjects.o: $(wildcard tools/qualify/programs/*)
$(OBJ)/tools/coverage/reports/sqlite.o: tools/coverage/reports/schema.sql
$(OBJ)/tools/coverage/html/html.o: $(wildcard tools/coverage/html/*.js tools/coverage/html/*.css)

$(OBJ)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_OPTIONS) $(EXTRA) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# The runtime has to be machine code, in which its own memcpy and the like can be made local.
$(OBJ)/target/%.o: %.c
	@mkdir -p $(@D)
	$(RT_CC) $(C_OPTIONS) $(SHARED) $(CPPFLAGS) $(CFLAGS) $(EXTRA) -fno-lto -MMD -MP -c $< -o $@

$(OBJ)/%.o: %.cc
	@mkdir -p $(@D)
	$(CXX) $(CXX_OPTIONS) $(EXTRA) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/lib/blkflow.so: $(OBJ)/plugin/loader.o
	@mkdir -p $(@D)
	$(CC) -shared $(LDFLAGS) $^ -ldl -o $@

# Tests link their own programs and variants of the plugin from these archives too.
$(OBJ)/blkflow.a: $(C_OBJECTS) $(GCC_OBJECTS) $(CORE_OBJECTS)
$(OBJ)/blkflow++.a: $(CXX_OBJECTS) $(GCC_OBJECTS) $(CORE_OBJECTS)
$(OBJ)/tools.a: $(TOOL_OBJECTS)
$(OBJ)/%.a:
	@rm -f $@
	$(AR) qcT $@ $^

$(BUILD)/lib/%-$(GCC_VERSION).so: $(OBJ)/%.a
	@mkdir -p $(@D)
	$(CXX) -shared $(LDFLAGS) -u blkflow_plugin_init $< -lz -o $@

$(BUILD)/lib/librtblk.so: $(filter-out $(OBJ)/target/rt/linux/linked%,$(RT_OBJECTS))
	@mkdir -p $(@D)
	$(RT_CC) -shared $(LDFLAGS) -Wl,-z,now,-z,defs,-z,nodelete,-soname,librtblk.so $^ -o $@

# An empty library, for the loader of a 32-bit helper to take in the runtime's place (rt/common/program.h).
$(BUILD)/lib/blkflow-i386/librtblk.so:
	@mkdir -p $(@D)
	echo | $(RT_CC) -m32 -shared -nostdlib -xc - -o $@

# One object file, which linkers accept under this name. From a true archive they would take
# nothing, since instrumented code refers to the runtime only weakly.
$(BUILD)/lib/librtblk.a: $(filter-out $(OBJ)/target/rt/linux/preload%,$(RT_OBJECTS))
	@mkdir -p $(@D)
	$(RT_CC) -r -nostdlib $^ -o $(OBJ)/rtblk.o
	$$($(RT_CC) -print-prog-name=objcopy) --localize-hidden $(OBJ)/rtblk.o $@

ifeq ($(BARE_TARGET),)
$(BUILD)/bin/blkflow: $(OBJ)/tools.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@
else
.PHONY: host-tools
host-tools:
	@$(MAKE) --no-print-directory TARGET_CC='$(CC)' BUILD='$(HOST_BUILD)' $(HOST_BUILD)/bin/blkflow

$(BUILD)/bin/blkflow: host-tools
	@install -C -D $(HOST_BUILD)/bin/blkflow $@

$(BUILD)/lib/blkflow-bare/compiler: host-tools
	@mkdir -p $(@D)
	@echo '$(TARGET_CC)' >$@

$(BUILD)/lib/blkflow-bare/rt/%: rt/%
	install -D -m 644 $< $@
endif

$(BUILD)/bin/blkflow-analyze: $(BUILD)/bin/blkflow
	ln -sf blkflow $@

$(BUILD)/lib/blkflow-linux/%: %
	install -D -m 644 $< $@

$(BUILD)/include/%: rt/include/%
	install -D -m 644 $< $@

$(BUILD)/share/blkflow/%: tools/share/%
	install -D -m 644 $< $@

$(BUILD)/lib/cmake/blkflow/%: tools/share/%
	install -D -m 644 $< $@

$(BUILD)/share/bash-completion/completions/%: tools/share/completion.bash
	install -D -m 644 $< $@

$(BUILD)/share/man/man1/%: doc/man/%
	install -D -m 644 $< $@

$(BUILD)/lib/pkgconfig/%: tools/share/%.in
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

# Each part finds the others from its own place, so PREFIX is compiled into nothing.
install uninstall: DESTINATION = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
install: all
	@! test -e "$(DESTINATION)/lib/$(if $(BARE_TARGET),librtblk.so,blkflow-bare)" && \
		{ ! test -e "$(DESTINATION)/lib/blkflow-bare" || \
		test "$$($$(cat "$(DESTINATION)/lib/blkflow-bare/compiler") -dumpmachine || echo $(BARE_TARGET))" = '$(BARE_TARGET)'; } || \
		{ echo "$(DESTINATION) holds a blkflow for another target; give this one its own PREFIX" >&2; exit 2; }
	rm -rf "$(DESTINATION)/lib/blkflow-linux"
	for file in $(patsubst $(BUILD)/%,%,$(PLUGIN) $(RUNTIME) $(DATA)); do \
		install -D -m 644 $(BUILD)/$$file "$(DESTINATION)/$$file" || exit; \
	done
	install -D -m 755 $(BUILD)/bin/blkflow "$(DESTINATION)/bin/blkflow"
	ln -sf blkflow "$(DESTINATION)/bin/blkflow-analyze"

# The plugins for other versions of GCC go too.
uninstall:
	for file in $(patsubst $(BUILD)/%,%,$(PLUGIN) $(RUNTIME) $(TOOLS) $(DATA)); do \
		rm -f "$(DESTINATION)/$$file" || exit; \
	done
	rm -rf "$(DESTINATION)/lib/blkflow-linux"
	rm -f "$(DESTINATION)"/lib/blkflow-[0-9]*.so "$(DESTINATION)"/lib/blkflow++-[0-9]*.so
	rm -rf "$(DESTINATION)/lib/blkflow-bare"
	for folder in "$(DESTINATION)/share/blkflow" "$(DESTINATION)/lib/cmake/blkflow" \
		"$(DESTINATION)/lib/blkflow-i386"; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder" || exit; \
	done

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/blkflow-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--exclude='*.blkdb' --transform='s,^,blkflow-$(VERSION)/,S' \
		.ci .clang-format .clang-tidy .eslintrc.json .layers COPYING Makefile README doc plugin rt testsuite tools

deb: dist
	CC='$(CC)' tools/debian/build-packages $(BUILD) $(VERSION)

WITH_BUILD = BUILD='$(abspath $(BUILD))' CC='$(CC)' CXX='$(CXX)'

check: all
	@$(WITH_BUILD) EXCEPT=:long_ testsuite/run $(TESTS)

file-systems: all
	@for type in overlayfs tmpfs ext4; do echo "== $$type"; \
		$(WITH_BUILD) EXCEPT=:long_ FILE_SYSTEM=$$type testsuite/run rt/ data/database/ coverage/trace/ || exit; \
	done

demo: all
	@$(WITH_BUILD) testsuite/real/demo

firmware-demo:
	@$(WITH_BUILD) testsuite/firmware/demo

torture: all
	@$(WITH_BUILD) TIME_LIMIT=900 testsuite/run :long_
	@$(WITH_BUILD) testsuite/real/torture $(LEVELS)

corpus: all
	@for script in run faults gcov-tests; do $(WITH_BUILD) testsuite/corpus/$$script || exit; done

compilers: all
	@$(WITH_BUILD) testsuite/real/compilers

distributions:
	@$(WITH_BUILD) testsuite/real/distributions

peers: all
	@$(WITH_BUILD) testsuite/tools/coverage/criteria/mcdc/peers

BENCHMARKS ?= running firmware coupling threading compiling auditing starting boundaries reporting proving analyzing covering selecting following charting checking
bench: all
	@tools/install-packages clang-19 libclang-rt-19-dev gcovr lcov
	@for name in $(BENCHMARKS); do $(WITH_BUILD) testsuite/bench/$$name || exit; done

SOURCES = $(shell find plugin rt tools testsuite -name frozen -prune -o \( -name '*.[ch]' -o -name '*.cc' -o -name '*.def' \) -print)
SCRIPTS = .ci/run $(shell grep -rlE '^(.!/.*sh|. shellcheck)' tools testsuite)

lint: $(patsubst %,$(OBJ)/%.tidy,$(filter %.c %.cc,$(SOURCES)))
	testsuite/lint/includes
	clang-format --dry-run --Werror $(SOURCES)
	shellcheck -x $(SCRIPTS)
	NODE_PATH=/usr/share/nodejs eslint --format unix tools/coverage/html

# These two find fault with stb's own code.
$(OBJ)/testsuite/corpus/stb.c.tidy: TIDY = --checks=-clang-analyzer-unix.Malloc,-clang-analyzer-core.NonNullParamChecker

# The figures of this worked example are for the source as it is, with no `free`.
$(OBJ)/testsuite/examples/tank.c.tidy: TIDY = --checks=-clang-analyzer-unix.Malloc

$(OBJ)/testsuite/firmware/%.c.tidy: C_OPTIONS += -Itestsuite/firmware/boards -ffreestanding -Wno-unknown-pragmas

$(OBJ)/%.c.tidy: %.c
	@clang-tidy --quiet $(TIDY) $< -- $(C_OPTIONS) -Wno-error -Irt/include $(TOOL_CFLAGS)

$(OBJ)/testsuite/corpus/%.cc.tidy: CXX_OPTIONS = -std=c++17 -Wall -Wextra \
	$(addprefix -isystem ,/usr/include/eigen3 /usr/src/googletest/googletest /usr/src/googletest/googlemock)

$(OBJ)/%.cc.tidy: %.cc
	@clang-tidy --quiet $< -- $(CXX_OPTIONS) -Wno-error

clean:
	rm -rf $(BUILD)

-include $(wildcard $(OBJ)/*/*.d $(OBJ)/*/*/*.d $(OBJ)/*/*/*/*.d)
endif
