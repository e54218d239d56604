# Pages whose results may differ, by cause. Versions of R have different pages, so not all need occur.
about_the_session <- list(
  "lists what is loaded or attached" = c("base::Last.value", "base::library.dynam", "base::zpackages"),
  "lists the methods of a generic" = "base::groupGeneric"
)

with_package_attached <- c(about_the_session, list(
  "prints the code of a masked function" = c("base::get", "stats::cor"),
  "names the package in which it finds a masked function" = "base::trace"
))

on_device_arrays <- c(about_the_session, list(
  "R's own code refuses a vector with a class" = c(
    "base::rle", "stats::diffinv", "stats::embed", "stats::pp.test", "stats::toeplitz"
  ),
  "lists the attributes, of which the class is one" = "base::attributes",
  "keeps an error, which has our wording" = "base::chol",
  "shows the rounding errors of a singular or ill-conditioned matrix" = c("base::kappa", "base::qr", "base::qraux"),
  "singular vectors differ in sign" = "base::svd",
  "a partial sort is done in full" = "base::sort"
))

test_that("the examples of base and stats give the same results when attached, and on device arrays", {
  skip_if_instrumented("too slow under a sanitizer")
  skip_if_not(nzchar(system.file("help", "stats.rdb", package = "stats")), "R's help pages are not installed")
  # R CMD check allows two processes at a time.
  skip_if(nzchar(Sys.getenv("_R_CHECK_LIMIT_CORES_")), "needs three processes")
  pages <- c(example_pages("base"), example_pages("stats"))
  expect_gt(length(pages), 500)
  records <- run_examples(pages, c("without", "attached", "device"))
  unexplained <- function(way, compare, known) {
    found <- first_differences(pages, records[[way]], records$without, compare)
    paste(names(found), found)[!names(found) %in% unlist(known)]
  }
  expect_identical(unexplained("attached", same_record, with_package_attached), character())
  expect_identical(unexplained("device", same_result, on_device_arrays), character())
})
