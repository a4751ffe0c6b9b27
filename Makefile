# make            the tools in build/bin, and their manual in build/man
# make test       unit tests (plain and sanitized), then the suites against real servers
# make test-all   the same, and the heavy suites: a cluster, large sizes, a short soak
# make quick      the tests that need no server
# make lint       format, layers and static checks
# make install    under PREFIX and DESTDIR; uninstall takes it away again
# make dist, deb  a source archive, and Debian packages, in build/
# make soak       faults against runs with a checkpoint; soak-follow: against --follow. SOAK holds their options
# make fuzz       the targets in tests/fuzz, or FUZZ_TARGETS, for FUZZ_SECONDS each
# make demo, make bench

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
VERSION := 0.1.0

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:

PACKAGES := glib-2.0 gobject-2.0 thrift_c_glib libzstd liblz4 zlib liblzma openssl libxxhash sqlite3 jansson
GENERATED := $(BUILD)/generated

# A distribution that has its own flags for this sets both to nothing.
HARDENING ?= -fPIE -fstack-protector-strong -fstack-clash-protection \
	$(if $(filter-out -O0,$(filter -O%,$(CFLAGS))),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
LINK_HARDENING ?= -pie -Wl,-z,relro,-z,now
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wformat=2 -Wvla
# -iquote, since folders hold headers named like the system's.
PROJECT_FLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTSPIPE_VERSION='"$(VERSION)"' -iquote lib -isystem $(GENERATED) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
# Decoders must round as Java does, so no fused multiply-add.
C_DIALECT := -std=gnu11 -ffp-contract=off
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -lsnappy -lstdc++ -lm -pthread
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

LIB_SOURCES := $(sort $(shell find lib -name '*.c' -o -name '*.cc'))
TOOLS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(filter-out %_test.c,$(wildcard tests/unit/*.c))
FUZZ_TARGETS ?= $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_CXX ?= clang++
MAN_PAGES := $(foreach page,$(wildcard man/*.scd),$(BUILD)/man/man$(subst .,,$(suffix $(basename $(page))))/$(notdir $(basename $(page))))
LIBRARY := $(BUILD)/libtspipe.a
objects_of = $(patsubst %,$(BUILD)/obj/%.o,$(1))

.PHONY: all unit-tests sanitized-unit-tests fuzzers test test-all quick fuzz soak soak-follow demo bench
.PHONY: lint format-check layers tidy shellcheck clean
all: $(TOOLS) $(MAN_PAGES)

-include lib/iotdb/thrift.mk
include packaging/packaging.mk

$(BUILD)/obj/%.c.o: %.c | $(THRIFT_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(C_DIALECT) $(PROJECT_FLAGS) $(HARDENING) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.cc.o: %.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(PROJECT_FLAGS) $(HARDENING) $(CPPFLAGS) $(WARNINGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(call objects_of,$(LIB_SOURCES)) $(THRIFT_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.c.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LINK_HARDENING) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.c.o $(call objects_of,$(UNIT_SUPPORT)) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/targets/%: $(BUILD)/obj/tests/fuzz/%.c.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

# A tool's OPTIONS come from the table that parses them.
$(BUILD)/man/man1/%.1: man/%.1.scd $(BUILD)/bin/%
	@mkdir -p $(@D)
	$(BUILD)/bin/$* --help=manual >$@.options
	sed -e '/^@OPTIONS@$$/{r $@.options' -e 'd}' $< | scdoc >$@
	@rm $@.options

$(BUILD)/man/man5/%: man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

$(BUILD)/man/man7/%: man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

unit-tests: $(UNIT_TESTS)

sanitized-unit-tests:
	$(MAKE) BUILD=$(BUILD)/sanitized HARDENING= CFLAGS='-Og -g1 $(SANITIZERS)' unit-tests

fuzzers:
	$(MAKE) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CXX='$(FUZZ_CXX)' HARDENING= \
		CFLAGS='-O1 -gline-tables-only -Wno-error $(SANITIZERS) -fsanitize=fuzzer-no-link' $(FUZZ_TARGETS:%=$(BUILD)/fuzz/targets/%)

fuzz: all unit-tests fuzzers
	tests/fuzz/make-seeds $(BUILD) $(BUILD)/fuzz
	tests/fuzz/run $(BUILD) $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

SUITES := $(wildcard tests/e2e/*.bats)
HEAVY_SUITES := $(patsubst %,tests/e2e/%.bats,cluster many size size-faults soak)

test: SUITES := $(filter-out $(HEAVY_SUITES),$(SUITES))
test test-all: all unit-tests sanitized-unit-tests
	@tests/run $(UNIT_TESTS) $(UNIT_TESTS:$(BUILD)/%=$(BUILD)/sanitized/%) $(SUITES)

quick: all unit-tests
	tests/run $(UNIT_TESTS) $(patsubst %,tests/e2e/%.bats,command-line completions formats install)

soak: all
	tests/soak/run $(SOAK) nightly

soak-follow: all
	tests/soak/run $(SOAK) follow

demo: all
	tests/demo

bench: all
	BENCH_CHART=docs/backfill.svg tests/bench/run

C_FILES := $(sort $(shell find cmd lib tests -name '*.[ch]' -o -name '*.cc' 2>/dev/null))
TIDY_FILES ?= $(filter %.c %.cc,$(C_FILES))
SHELL_FILES := $(sort $(shell grep -rlsE '^\#!.*\b(bash|bats|sh)$$' .ci examples packaging tests) \
	$(shell find completions tests -name '*.bats' -o -name '*.bash'))

lint: format-check layers tidy shellcheck

layers:
	tests/check-layers

format-check:
	clang-format --dry-run --Werror $(C_FILES)

tidy: $(TIDY_FILES:%=tidy/%)

tidy/%: % | $(THRIFT_HEADERS)
	@clang-tidy --quiet $< -- $(if $(filter %.cc,$<),-std=c++17,$(C_DIALECT)) $(PROJECT_FLAGS) $(WARNINGS) \
		-fno-caret-diagnostics

shellcheck:
	shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)

clean:
	rm -rf $(BUILD)
