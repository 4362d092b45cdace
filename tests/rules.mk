# The test programs, and the targets that run tests, benchmarks and fuzzers.
.PHONY: test test-python test-sanitized test-arm test-gpu stress bench bench-gpu fuzz

UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.c.o $(BUILD)/obj/tests/unit/support.c.o $(CORE)
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(CORE_LIBS)

# What the GPU tests trace: linked statically; shared, with per-thread streams; and as libraries,
# one with a runtime of its own and one for an old GPU.
TRACED = $(if $(HAVE_NVCC),$(addprefix $(BUILD)/tests/traced-,static shared library foreign))
TRACED_static = $(NVCCFLAGS)
TRACED_shared = $(NVCCFLAGS) -cudart shared -DCUDA_API_PER_THREAD_DEFAULT_STREAM
TRACED_library = $(NVCCFLAGS) -shared -Xcompiler -fPIC
TRACED_foreign = -gencode arch=compute_75,code=sm_75 -shared -Xcompiler -fPIC -cudart shared

$(BUILD)/tests/traced-%: tests/traced/main.c tests/traced/kernels.cu tests/traced/kernels.h
	@mkdir -p $(@D)
	$(call say,NVCC) '$(NVCC)' $(TRACED_$*) -o $@ $(filter-out %.h,$^) -ldl -lpthread

$(BUILD)/bench: $(call objects_of,tests/bench/bench.c src/base/util.c)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lutil

$(BUILD)/tests/pretend: $(call objects_of,tests/traced/pretend.c src/protocol/ledger.c)
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/tests/scripted: $(call objects_of,tests/traced/scripted.c) $(filter-out %/inject.c.o,$(TRACER))
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -ldl -lpthread

$(BUILD)/tests/empty-callbacks.so: $(call objects_of,tests/traced/empty_callbacks.c) $(filter-out %/inject.c.o,$(TRACER))
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -shared $(CUPTI_LIBRARIES:%=-Wl,-rpath,%) -o $@ $^ -ldl -lpthread

$(BUILD)/tests/monkey: $(call objects_of,tests/screen/monkey.c src/base/util.c)
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lutil

$(BUILD)/tests/host-program: $(call objects_of,tests/generate/host_program.c)
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/tests/compare: $(call objects_of,tests/compat/compare.c)
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -ljansson

# The longest start first, so that none of them runs alone at the end.
LONG_TESTS = $(wildcard $(patsubst %,tests/cli/%.sh,simulate* kernel* questions cache lessons manual install assignment grade compatibility))

test: all $(UNIT_TESTS) $(addprefix $(BUILD)/tests/,pretend monkey compare host-program $(if $(CUPTI_HEADER),scripted))
	@BUILD='$(BUILD)' tests/run $(LONG_TESTS) $(filter-out $(LONG_TESTS),$(wildcard tests/screen/*.sh tests/cli/*.sh)) $(UNIT_TESTS)

test-gpu: all $(TRACED)
	@BUILD='$(BUILD)' JOBS=1 tests/run tests/gpu/*.sh

# Builds for 64-bit Arm, and runs the tests that need no nvcc under QEMU. It needs `.ci/deps arm`.
# Before QEMU 8, the address space that a simulation reserves takes too much memory.
QEMU ?= qemu-aarch64
ARM_PROGRAMS = cuwhy $(UNIT_TESTS:$(BUILD)/%=%)

test-arm:
	@$(MAKE) --no-print-directory BUILD='$(BUILD)/arm' NVCC= CC=aarch64-linux-gnu-gcc $(ARM_PROGRAMS:%=$(BUILD)/arm/%)
	@mkdir -p $(BUILD)/emulated/tests
	@for name in $(ARM_PROGRAMS); do printf '#!/bin/sh\nexec $(QEMU)  "%s" "$$@"\n' '$(abspath $(BUILD))'/arm/$$name >$(BUILD)/emulated/$$name; chmod +x $(BUILD)/emulated/$$name; done
	@BUILD='$(BUILD)/emulated' CUWHY_NVCC=/absent tests/run $(UNIT_TESTS:$(BUILD)/%=$(BUILD)/emulated/%) $(patsubst %,tests/cli/%.sh,kernel simulation learn audit)

SANITIZED = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
MAKE_SANITIZED = $(MAKE) --no-print-directory BUILD='$(BUILD)/sanitized' CFLAGS='$(SANITIZED) $(WERROR)'

test-sanitized:
	@+$(MAKE_SANITIZED) test

stress:
	@+$(MAKE_SANITIZED) all $(BUILD)/sanitized/tests/monkey $(BUILD)/sanitized/tests/pretend
	@BUILD='$(BUILD)/sanitized' STRESS=20 tests/run tests/*/stress.sh

bench: all $(BUILD)/bench
	@$(BUILD)/bench $(BUILD)/cuwhy; missed=$$?; \
	    for part in read simulate question debug cache grade python; do BUILD='$(BUILD)' tests/bench/$$part.sh || missed=1; done; exit $$missed

bench-gpu: all $(TRACED) $(if $(CUPTI_HEADER),$(BUILD)/tests/empty-callbacks.so)
	@BUILD='$(BUILD)' tests/bench/gpu.sh

FUZZERS = $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_OPTIONS ?= -max_total_time=120
FUZZ_FLAGS = $(SANITIZED) -fsanitize=fuzzer-no-link

fuzz:
	@$(MAKE) --no-print-directory BUILD='$(BUILD)/fuzz' CC=clang CFLAGS='$(FUZZ_FLAGS)' $(addprefix fuzz/,$(FUZZERS))

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.c.o $(CORE)
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(CORE_LIBS)

fuzz/%: $(BUILD)/fuzzers/%
	@mkdir -p $<.corpus
	$< $(FUZZ_OPTIONS) -max_len=2048 -timeout=20 -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix=$<- $<.corpus tests/data/seeds/$*

include tests/differential/rules.mk tests/python/rules.mk
