# What changes under a sanitizer, whose name is in CUDAMATRIX_TEST_INSTRUMENTED.

is_instrumented <- function() nzchar(Sys.getenv("CUDAMATRIX_TEST_INSTRUMENTED"))

skip_if_instrumented <- function(reason) skip_if(is_instrumented(), reason)

is_racecheck <- function() Sys.getenv("CUDAMATRIX_TEST_INSTRUMENTED") == "racecheck"

skip_if_racecheck <- function() skip_if(is_racecheck(), "too many elements for racecheck")

# A test that has lasted this long ends at its next success, and counts as skipped.
seconds_for_each <- as.numeric(Sys.getenv("CUDAMATRIX_TEST_SECONDS", "Inf"))

if (is.finite(seconds_for_each)) {
  test_that <- function(desc, code) {
    due <- Sys.time() + seconds_for_each
    end_if_due <- function(condition) skip_if(Sys.time() > due, "cut short by CUDAMATRIX_TEST_SECONDS")
    eval.parent(bquote(testthat::test_that(.(desc), {
      withCallingHandlers(.(substitute(code)), expectation_success = .(end_if_due))
    })))
  }
}
