# make deps run    install what is missing, build, and start cuwhy
# make deps test   the same, but run the tests that need no GPU
# make test-gpu    the tests that need one
# make test-python the tests of Numba and Triton, with a Python from conda-forge
# make test-sanitized  those that need none, under ASan and UBSan
# make bench       measure speed and memory
# make bench-gpu   the same for what needs a GPU
# make fuzz        ten minutes of libFuzzer over the parsers; needs clang
# make stress      the long forms of the stress tests, under ASan
# make lint        formatting, static analysis and the manual
# make install     into PREFIX, perhaps under DESTDIR; also uninstall
# make dist        the sources, as build/cuwhy-VERSION.tar.gz
# V=1 shows each command instead of the name of its file.

VERSION = 0.3.0

PREFIX ?= /usr/local
# Only the command line moves it, since conda exports a BUILD of its own.
BUILD = build
CFLAGS ?= -O2 -g
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
# A Jetson loads no other GPU's machine code, so the oldest PTX goes in too.
OLDEST_PTX = $(firstword $(shell '$(NVCC)' --list-gpu-arch | sort -V))
NVCCFLAGS ?= -O2 -arch=all-major -gencode arch=$(OLDEST_PTX),code=$(OLDEST_PTX) -Wno-deprecated-gpu-targets

# The tests use every core, so their build may too. A -j on the command line still wins.
ifeq ($(MAKELEVEL) $(filter-out deps,$(MAKECMDGOALS)),0 test)
MAKEFLAGS += -j$(shell nproc)
endif

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wconversion -Wmissing-prototypes -Wstrict-prototypes
LANGUAGE = -std=c11 -D_GNU_SOURCE -DCUWHY_VERSION='"$(VERSION)"' -DBUILT_WITH_NVCC='"$(HAVE_NVCC)"' -Iinclude
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -MMD -MP
CORE_LIBS = -ljansson -lzstd -llz4 -lm
LIBS = -lreadline -lncursesw -ltinfo $(CORE_LIBS)

# nvcc knows where its own headers and libraries are, however it was installed.
HAVE_NVCC := $(if $(NVCC),$(shell command -v '$(NVCC)'))
nvcc_says = $(shell '$(NVCC)' --dryrun -x cu -c /dev/null 2>&1 | sed -n 's/^.. $(1)=//p')
CUDA_INCLUDES := $(if $(HAVE_NVCC),$(subst "-I,-isystem ",$(call nvcc_says,INCLUDES)) \
    -isystem '$(call nvcc_says,TOP)/extras/CUPTI/include')
CUDA_LIBS = $(call nvcc_says,LIBRARIES) -lcudart_static -lstdc++ -ldl -lpthread -lrt -lm

CUPTI_HEADER := $(if $(HAVE_NVCC),$(shell echo | $(CC) $(CUDA_INCLUDES) -M -include cupti.h -x c - 2>/dev/null | grep -o '[^ ]*/cupti\.h'))
CUPTI_LIBRARIES = $(realpath $(addprefix $(dir $(CUPTI_HEADER))../,lib64 lib))

# A recipe starts with $(call say,WORD), which prints one short line, or with make -s none.
say = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-5s %s\n' $(1) '$(or $(2),$@)';))

objects_of = $(patsubst %,$(BUILD)/obj/%.o,$(wildcard $(1)))
SHARED = $(call objects_of,src/base/*.c src/protocol/*.c src/sample/*.c)
SIMULATOR = $(wildcard src/sim/*.c src/sim/*/*.c)
CORE = $(filter-out $(call objects_of,src/ui/*.c),$(call objects_of,src/*/*.c src/*/*/*.c))
PROGRAM = $(CORE) $(call objects_of,src/ui/*.c src/main.c)
STAND_IN = $(call objects_of,cuda/runtime/*.c $(SIMULATOR) src/diagnosis/*.c src/process/child.c src/ptx/*.c src/model/*.c src/gpu/*.c src/protocol/*.c src/base/*.c)
WORKER = $(SHARED) $(call objects_of,cuda/common/*.c cuda/worker/*.c cuda/worker/*.cu)
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
TRACER = $(call objects_of,cuda/trace/*.c cuda/common/*.c src/protocol/ledger.c)
C_FILES = $(wildcard src/*.c src/*/*.c src/*/*/*.c cuda/*/*.c tests/*/*.c)

.PHONY: all deps run test test-python test-sanitized test-gpu stress bench bench-gpu fuzz lint install uninstall dist clean
.SECONDARY:

all: $(BUILD)/cuwhy $(if $(HAVE_NVCC),$(BUILD)/cuwhy-gpu $(BUILD)/libcuwhy-cudart.so) $(if $(CUPTI_HEADER),$(BUILD)/libcuwhy-trace.so)
ifeq ($(HAVE_NVCC),)
	@echo 'There is no nvcc, so only cuwhy was built. It has its profiles, but sees no real GPU and cannot simulate.'
else ifeq ($(CUPTI_HEADER),)
	@echo 'This CUDA toolkit has no CUPTI, so trace will not see launches.'
endif

deps:
	@.ci/deps

# With -j, "make deps run" must not compile while the headers are still being installed.
FIRST = $(filter deps,$(MAKECMDGOALS))

run: all
	@$(BUILD)/cuwhy

$(BUILD)/cuwhy: $(PROGRAM)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/cuwhy-gpu: $(WORKER)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -ljansson $(CUDA_LIBS)

# It is loaded into other programs, so it shows them one symbol and is never unloaded.
$(BUILD)/libcuwhy-trace.so: $(TRACER)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,nodelete $(CUPTI_LIBRARIES:%=-Wl,-rpath,%) -o $@ $^ -ldl -lpthread

# It takes the CUDA runtime's place in a simulated program. Through an archive it gets only the
# parts of cuwhy that it calls.
$(BUILD)/libcuwhy-cudart.so: $(STAND_IN) $(BUILD)/obj/cuda/stubs.o
	@rm -f $@.a
	$(call say,AR,$@.a) $(AR) qcs $@.a $(filter $(BUILD)/obj/src/%,$^)
	$(call say,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F) -o $@ $(filter $(BUILD)/obj/cuda/%,$^) $@.a -lm -lpthread

# Each other function in CUDA's and cuBLAS's headers says that it cannot be simulated.
$(BUILD)/obj/cuda/stubs.o: cuda/runtime/stubs.h | $(FIRST)
	@mkdir -p $(@D)
	$(call say,CC,$<) for form in '' -DCUDA_API_PER_THREAD_DEFAULT_STREAM; do $(CC) -E -P $(CUDA_INCLUDES) -DLIST_CALLS $$form $<; done | \
	    grep -oE '\<cu([A-Z]|da[A-Z]|blas[A-Z])\w* *\(' | tr -d ' (' | sort -u | sed 's/.*/STUB(&)/' | $(CC) -O1 -fPIC -include $< -x c -c -o $@ -

$(BUILD)/obj/%.c.o: %.c | $(FIRST)
	@mkdir -p $(@D)
	$(call say,CC,$<) $(COMPILE) $(if $(filter src/%,$<),,$(CUDA_INCLUDES)) -c -o $@ $<

$(call objects_of,$(shell grep -rl CUWHY_VERSION src)): Makefile
$(BUILD)/obj/src/toolchain/toolkit.c.o: $(HAVE_NVCC)
$(BUILD)/obj/src/simulation/environment.c.o: $(wildcard cuda/python/*.py)
$(BUILD)/obj/src/harness/device_code.c.o: cuda/headers/torch.cuh
$(BUILD)/obj/src/learn/builtin.c.o: $(wildcard src/learn/*.txt)

$(BUILD)/obj/%.cu.o: %.cu | $(FIRST)
	@mkdir -p $(@D)
	$(call say,NVCC,$<) '$(NVCC)' $(NVCCFLAGS) -Iinclude -MMD -MP -c -o $@ $<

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
LONG_TESTS = $(wildcard $(patsubst %,tests/cli/%.sh,simulate* kernel* questions cache lessons manual install grade compatibility))

test: all $(UNIT_TESTS) $(addprefix $(BUILD)/tests/,pretend monkey compare host-program $(if $(CUPTI_HEADER),scripted))
	@BUILD='$(BUILD)' tests/run $(LONG_TESTS) $(filter-out $(LONG_TESTS),$(wildcard tests/screen/*.sh tests/cli/*.sh)) $(UNIT_TESTS)

test-gpu: all $(TRACED)
	@BUILD='$(BUILD)' JOBS=1 tests/run tests/gpu/*.sh

include tests/differential/rules.mk tests/python/rules.mk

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

# clang-tidy cannot read CUDA's C++ headers, so kernels get a few declarations instead.
TIDY = $(addprefix tidy/,$(C_FILES) $(wildcard cuda/*/*.cu tests/*/*.cu))

lint: $(TIDY)
	clang-format --dry-run -Werror $(C_FILES) $(wildcard include/*/*/*.h include/*/*/*/*.h cuda/*/*.h cuda/*/*.cu cuda/*/*.cuh tests/*/*.h tests/*/*.cu tests/data/simulate/*.cu)
	shellcheck -x .ci/run .ci/deps src/ui/completion.bash tests/run tests/compat/replay tests/*.sh tests/*/*.sh tests/workers/*
	mandoc -T lint -W warning man/*

tidy/%.c:
	$(call say,TIDY,$*.c) clang-tidy --quiet $*.c -- $(LANGUAGE) $(WARNINGS) $(CUDA_INCLUDES) -fno-caret-diagnostics

tidy/%.cu:
	$(call say,TIDY,$*.cu) clang-tidy --quiet $*.cu -- -Iinclude -x cuda --cuda-host-only -nocudainc -nocudalib -Xclang -target-sdk-version=11.0 \
	    -Wno-unknown-cuda-version -fno-caret-diagnostics -include tests/lint/cuda_keywords.h

# Only bash expands the tilde of PREFIX=~/.local.
ROOT = $(DESTDIR)$(subst ~/,$(HOME)/,$(PREFIX))
COMPANIONS = cuwhy-gpu libcuwhy-trace.so libcuwhy-cudart.so
EXAMPLES = share/cuwhy/examples
COMPLETION = share/bash-completion/completions/cuwhy

install: all
	$(call say,COPY,$(ROOT)/bin/cuwhy) install -D -m 755 $(BUILD)/cuwhy '$(ROOT)/bin/cuwhy'
	$(call say,COPY,$(ROOT)/$(EXAMPLES)) install -D -m 644 -t '$(ROOT)/$(EXAMPLES)' examples/*.cu
	$(call say,COPY,$(ROOT)/$(COMPLETION)) install -D -m 644 src/ui/completion.bash '$(ROOT)/$(COMPLETION)'
	$(call say,COPY,$(ROOT)/share/man) for page in man/*; do install -D -m 644 $$page '$(ROOT)'/share/man/man$${page##*.}/$${page#*/} || exit; done
	$(call say,COPY,$(ROOT)/libexec/cuwhy) for name in $(COMPANIONS); do \
	    [ ! -e $(BUILD)/$$name ] || install -D -m 755 $(BUILD)/$$name '$(ROOT)'/libexec/cuwhy/$$name || exit; done

uninstall:
	rm -f '$(ROOT)/bin/cuwhy' '$(ROOT)/$(COMPLETION)'
	for page in man/*; do rm -f '$(ROOT)'/share/man/man$${page##*.}/$${page#*/}; done
	for name in $(COMPANIONS); do rm -f '$(ROOT)'/libexec/cuwhy/$$name; done
	for file in examples/*.cu; do rm -f '$(ROOT)/$(EXAMPLES)'/$${file#*/}; done
	for folder in libexec/cuwhy $(EXAMPLES) share/cuwhy; do [ ! -d '$(ROOT)'/$$folder ] || rmdir '$(ROOT)'/$$folder; done

dist:
	@mkdir -p $(BUILD)
	$(call say,TAR,$(BUILD)/cuwhy-$(VERSION).tar.gz) tar -czf $(BUILD)/cuwhy-$(VERSION).tar.gz --transform 's,^,cuwhy-$(VERSION)/,' --sort=name --owner=0 --group=0 \
	    Makefile README.md cuda examples include man src tests .ci .clang-format .clang-tidy .gitignore

clean:
	rm -rf $(BUILD)

-include $(wildcard $(addprefix $(BUILD)/,obj/*/*.d obj/*/*/*.d obj/*/*/*/*.d))
