# Builds into build/, and leaves the system's R library alone.
#
#   make demo     least squares on the GPU, or on the CPU if there is none
#   make test     the test suite; FILTER=regex picks files
#   make bench    the benchmarks; CASES=regex picks cases
#   make docs     writes man/ and NAMESPACE from the comments in R/
#   make dist     a source tarball in build/
#
# CONFIGURE_ARGS goes to ./configure.

BUILD ?= build
MAKEFLAGS += -j$(shell nproc)
PACKAGE := DESCRIPTION LICENSE NAMESPACE configure R src demo man
export R_LIBS := $(abspath $(BUILD))/library$(if $(R_LIBS),:$(R_LIBS))

.NOTPARALLEL:
.PHONY: build demo test bench docs dist clean

demo: build
	@tools/need R:Matrix
	Rscript demo/least-squares.R

test: build
	@tools/need R:testthat R:Matrix R:MASS R:codetools
	cd tests && Rscript ../tools/test.R '$(FILTER)'

bench: build
	Rscript bench/run.R '$(CASES)'

# Compiles in a copy, whose objects are kept for the next build.
build:
	@tools/need cc=gcc
	@mkdir -p $(BUILD)/library $(BUILD)/package
	@find $(BUILD)/package -type f ! -name '*.o' ! -name Makevars -delete
	@cp -Rp $(PACKAGE) $(BUILD)/package
	+R CMD INSTALL --no-docs --library=$(BUILD)/library --configure-args='$(CONFIGURE_ARGS)' $(BUILD)/package

docs: build
	@tools/need R:roxygen2
	Rscript -e 'roxygen2::roxygenise()'

dist:
	@tools/need R:knitr R:markdown R:Matrix
	mkdir -p $(BUILD) && cd $(BUILD) && R CMD build $(CURDIR)

clean:
	rm -rf $(BUILD)/library $(BUILD)/package $(BUILD)/*.tar.gz
