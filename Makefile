# Builds into build/, and leaves the system's R library alone.
#
#   make demo        least squares on the GPU, or on the CPU if there is none
#   make test        the test suite; FILTER=regex picks files
#   make sanitize    the suite on the CPU back end, under AddressSanitizer and UBSan
#   make memcheck    the suite on the GPU, under compute-sanitizer
#   make racecheck   the same, for races in our own kernels, with 10 s for each test
#   make gctorture   calls of every family, with R collecting at each allocation
#   make bench       every operation beside the peers; CASES=regex picks cases, SEED=n their sizes
#   make bench-base  the headline cases and whole jobs beside base R
#   make break-even  the sizes from which mmgpu() and its kin beat base R
#   make bench-memory  the time and the memory of a loop that makes garbage
#   make bench-overhead  the time of small calls beside that of x + y
#   make docs        writes man/ and NAMESPACE from the comments in R/, and draws the README's chart
#   make dist        a source tarball in build/
#   make check       R CMD check --as-cran on that; a warning fails it
#
# CONFIGURE_ARGS goes to ./configure.

BUILD ?= build
SEED ?= 1
PEERS ?= cupy torch jax
MAKEFLAGS += -j$(shell nproc)
PACKAGE := DESCRIPTION LICENSE NAMESPACE configure R src inst demo man
export R_LIBS := $(abspath $(BUILD))/library$(if $(R_LIBS),:$(R_LIBS))

.NOTPARALLEL:
.PHONY: build demo test sanitize memcheck racecheck gctorture bench bench-base bench-memory bench-overhead break-even docs dist check clean

demo: build
	@tools/need R:Matrix
	Rscript demo/least-squares.R

test: build
	@tools/need R:testthat R:Matrix R:MASS R:codetools
	cd tests && $(WRAPPER) Rscript ../tools/test.R '$(FILTER)'

# R itself is not instrumented, so the runtime is preloaded, and R's own leaks are not reported.
SANITIZED = env LD_PRELOAD=$(shell cc -print-file-name=libasan.so) CUDAMATRIX_BACKEND=cpu CUDAMATRIX_TEST_INSTRUMENTED=asan \
  CUDAMATRIX_TEST_EXACT_BLOCKS=1 ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1

sanitize:
	R_MAKEVARS_USER=$(CURDIR)/tools/sanitize.mk $(MAKE) test BUILD=$(BUILD)/sanitize \
	  CONFIGURE_ARGS=--without-cuda WRAPPER='$(SANITIZED)'

memcheck racecheck:
	$(MAKE) test WRAPPER='../tools/gpu-check $@'

gctorture:
	CUDAMATRIX_TEST_TORTURE=1 $(MAKE) test FILTER=torture

bench: build
	Rscript bench/run.R '$(CASES)' $(SEED) $(BUILD)/bench.csv $(PEERS)

bench-base: build
	Rscript bench/base.R '$(CASES)'

bench-memory: build
	Rscript bench/memory.R

bench-overhead: build
	Rscript bench/overhead.R

break-even: build
	Rscript bench/break-even.R

# Compiles in a copy, whose objects are kept for the next build.
build:
	@tools/need cc=gcc
	@mkdir -p $(BUILD)/library $(BUILD)/package
	@find $(BUILD)/package -type f ! -name '*.o' ! -name Makevars -delete
	@cp -Rp $(PACKAGE) $(BUILD)/package
	+R CMD INSTALL --no-docs --no-test-load --library=$(BUILD)/library --configure-args='$(CONFIGURE_ARGS)' $(BUILD)/package

docs: build
	@tools/need R:roxygen2
	Rscript -e 'roxygen2::roxygenise()'
	Rscript tools/chart.R

dist:
	@tools/need R:knitr R:markdown R:Matrix
	mkdir -p $(BUILD) && cd $(BUILD) && R CMD build $(CURDIR)

check: dist
	@tools/need R:testthat R:MASS R:codetools R:dplyr BIOC:DelayedArray pandoc qpdf checkbashisms=devscripts
	cd $(BUILD) && R CMD check --as-cran --no-manual --install-args="--configure-args='$(CONFIGURE_ARGS)'" \
	  cudamatrix_$(shell sed -n 's/^Version: //p' DESCRIPTION).tar.gz
	@! grep '^Status:.*WARNING' $(BUILD)/cudamatrix.Rcheck/00check.log

clean:
	rm -rf $(BUILD)/library $(BUILD)/package $(BUILD)/*.tar.gz
