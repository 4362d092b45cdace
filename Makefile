# make deps run    install what is missing, build, and start cuwhy
# make deps test   the same, but run the tests that need no GPU
# make lint        formatting, static analysis and the manual
# make install     into PREFIX, perhaps under DESTDIR; also uninstall
# make dist        the sources, as build/cuwhy-VERSION.tar.gz
# tests/rules.mk has the other tests, the benchmarks and the fuzzers.
# V=1 shows each command instead of the name of its file.

VERSION = 0.3.0

# A first build and the tests use every core. A -j on the command line still wins.
ifeq ($(MAKELEVEL) $(if $(filter deps test,$(MAKECMDGOALS)),all),0 all)
MAKEFLAGS += -j$(shell nproc)
endif

# What deps installs changes how the rest is built, so the other goals get a make of their own.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.PHONY: $(MAKECMDGOALS)
OTHER_GOALS = $(filter-out deps,$(MAKECMDGOALS))
deps:
	@.ci/deps
$(firstword $(OTHER_GOALS)): deps
	@$(MAKE) --no-print-directory $(OTHER_GOALS)
$(wordlist 2,99,$(OTHER_GOALS)):
	@:
else

PREFIX ?= /usr/local
# Only the command line moves it, since conda exports a BUILD of its own.
BUILD = build
CFLAGS ?= -O2 -g
ifeq ($(origin NVCC),undefined)
NVCC := $(shell .ci/find-nvcc)
endif
# A Jetson loads no other GPU's machine code, so the oldest PTX goes in too.
OLDEST_PTX = $(firstword $(shell '$(NVCC)' --list-gpu-arch | sort -V))
NVCCFLAGS ?= -O2 -arch=all-major -gencode arch=$(OLDEST_PTX),code=$(OLDEST_PTX) -Wno-deprecated-gpu-targets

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
TRACER = $(call objects_of,cuda/trace/*.c cuda/common/*.c src/protocol/ledger.c)
C_FILES = $(wildcard src/*.c src/*/*.c src/*/*/*.c cuda/*/*.c tests/*/*.c)

.PHONY: all run lint install uninstall dist clean always
.SECONDARY:

all: $(BUILD)/cuwhy $(if $(HAVE_NVCC),$(BUILD)/cuwhy-gpu $(BUILD)/libcuwhy-cudart.so) $(if $(CUPTI_HEADER),$(BUILD)/libcuwhy-trace.so)
ifeq ($(HAVE_NVCC),)
	@echo 'There is no nvcc, so only cuwhy was built. It has its profiles, but sees no real GPU and cannot simulate.'
	@echo 'make deps gets nvcc, or says how to.'
else ifeq ($(CUPTI_HEADER),)
	@echo 'This CUDA toolkit has no CUPTI, so trace will not see launches.'
endif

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
$(BUILD)/obj/cuda/stubs.o: cuda/runtime/stubs.h
	@mkdir -p $(@D)
	$(call say,CC,$<) for form in '' -DCUDA_API_PER_THREAD_DEFAULT_STREAM; do $(CC) -E -P $(CUDA_INCLUDES) -DLIST_CALLS $$form $<; done | \
	    grep -oE '\<cu([A-Z]|da[A-Z]|blas[A-Z])\w* *\(' | tr -d ' (' | sort -u | sed 's/.*/STUB(&)/' | $(CC) -O1 -fPIC -include $< -x c -c -o $@ -

$(BUILD)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	$(call say,CC,$<) $(COMPILE) $(if $(filter src/%,$<),,$(CUDA_INCLUDES)) -c -o $@ $<

# It changes with the toolkit. It stays if none is in sight, as under sudo make install.
$(BUILD)/nvcc-path: always
	@mkdir -p $(@D)
	@{ [ -z '$(HAVE_NVCC)' ] && [ -e $@ ]; } || echo '$(HAVE_NVCC)' | cmp -s - $@ || echo '$(HAVE_NVCC)' >$@

$(call objects_of,$(shell grep -rl CUWHY_VERSION src)): Makefile
$(call objects_of,src/toolchain/toolkit.c cuda/runtime/*.c cuda/trace/*.c cuda/worker/*.c cuda/worker/*.cu) $(BUILD)/obj/cuda/stubs.o: $(BUILD)/nvcc-path
$(BUILD)/obj/src/simulation/environment.c.o: $(wildcard cuda/python/*.py)
$(BUILD)/obj/src/harness/device_code.c.o: cuda/headers/torch.cuh
$(BUILD)/obj/src/learn/builtin.c.o: $(wildcard src/learn/*.txt)

$(BUILD)/obj/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(call say,NVCC,$<) '$(NVCC)' $(NVCCFLAGS) -Iinclude -MMD -MP -c -o $@ $<

include tests/rules.mk

# clang-tidy cannot read CUDA's C++ headers, so kernels get a few declarations instead.
TIDY = $(addprefix tidy/,$(C_FILES) $(wildcard cuda/worker/*.cu tests/*/*.cu))

lint: $(TIDY)
	clang-format --dry-run -Werror $(C_FILES) $(wildcard include/*/*/*.h include/*/*/*/*.h cuda/*/*.h cuda/*/*.cu cuda/*/*.cuh tests/*/*.h tests/*/*.cu tests/data/simulate/*.cu)
	shellcheck -x .ci/* src/ui/completion.bash tests/run tests/compat/replay tests/*.sh tests/*/*.sh tests/workers/*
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
	$(call say,COPY,$(ROOT)/$(EXAMPLES)) install -D -m 644 -t '$(ROOT)/$(EXAMPLES)' cuda/examples/*
	$(call say,COPY,$(ROOT)/$(COMPLETION)) install -D -m 644 src/ui/completion.bash '$(ROOT)/$(COMPLETION)'
	$(call say,COPY,$(ROOT)/share/man) for page in man/*; do install -D -m 644 $$page '$(ROOT)'/share/man/man$${page##*.}/$${page#*/} || exit; done
	$(call say,COPY,$(ROOT)/libexec/cuwhy) for name in $(COMPANIONS); do \
	    [ ! -e $(BUILD)/$$name ] || install -D -m 755 $(BUILD)/$$name '$(ROOT)'/libexec/cuwhy/$$name || exit; done

uninstall:
	rm -f '$(ROOT)/bin/cuwhy' '$(ROOT)/$(COMPLETION)'
	for page in man/*; do rm -f '$(ROOT)'/share/man/man$${page##*.}/$${page#*/}; done
	for name in $(COMPANIONS); do rm -f '$(ROOT)'/libexec/cuwhy/$$name; done
	for file in cuda/examples/*; do rm -f '$(ROOT)/$(EXAMPLES)'/$${file##*/}; done
	for folder in libexec/cuwhy $(EXAMPLES) share/cuwhy; do [ ! -d '$(ROOT)'/$$folder ] || rmdir '$(ROOT)'/$$folder; done

dist:
	@mkdir -p $(BUILD)
	$(call say,TAR,$(BUILD)/cuwhy-$(VERSION).tar.gz) tar -czf $(BUILD)/cuwhy-$(VERSION).tar.gz --transform 's,^,cuwhy-$(VERSION)/,' --sort=name --owner=0 --group=0 \
	    Makefile README.md cuda include man src tests .ci .clang-format .clang-tidy .gitignore

clean:
	rm -rf $(BUILD)

-include $(wildcard $(addprefix $(BUILD)/,obj/*/*.d obj/*/*/*.d obj/*/*/*/*.d))
endif
