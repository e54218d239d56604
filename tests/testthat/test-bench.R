# The benchmarks are in the source repository, and not in the package.

in_project <- function(code) {
  skip_if_not(dir.exists("../../bench"), "needs the source repository")
  old <- setwd("../..")
  on.exit(setwd(old))
  code
}

names_called <- function(cases) {
  called <- function(call) {
    if (!is.call(call)) {
      return(NULL)
    }
    assigns <- identical(call[[1]], quote(`<-`)) && is.call(call[[2]])
    c(deparse(call[[1]], backtick = FALSE), if (assigns) paste0(call[[2]][[1]], "<-"), unlist(lapply(call, called)))
  }
  unlist(lapply(cases, function(case) called(case$call)))
}

test_that("every device method, and every export that computes, has a benchmark", {
  cases <- in_project(source("bench/case.R", local = new.env())$value)
  members <- function(name) {
    inner <- if (methods::isGroup(name)) methods::getGroupMembers(name, recursive = TRUE) else name
    c(setdiff(inner, c("Arith", "Compare", "Logic")), switch(name, Ops = "!", Math = c("round", "signif")))
  }
  rows_with <- function(implementation) names(cudamatrix:::table_rows(function(row) !is.null(row[[implementation]])))
  no_work <- c("freegpu", "isgpu", "blocksgpu", names(cudamatrix:::host_rows()))
  wanted <- c(
    unlist(lapply(rows_with("dense"), members)), grep("gpu$", getNamespaceExports("cudamatrix"), value = TRUE)
  )
  expect_identical(setdiff(wanted, c(names_called(cases), no_work)), character())

  on_sparse <- names_called(Filter(function(case) any(all.vars(case$call) %in% c("W", "L", "D")), cases))
  covered <- vapply(rows_with("sparse"), function(name) any(members(name) %in% on_sparse), NA)
  expect_identical(names(which(!covered)), character())
})

test_that("the benchmark runs, and checks its results", {
  skip_if_instrumented("slow")
  table <- tempfile()
  pattern <- "^(exp|cumsum|svd|z.i|W %).*small, single"
  status <- in_project(
    system2(file.path(R.home("bin"), "Rscript"), c("bench/run.R", shQuote(pattern), 5, table), FALSE, FALSE)
  )
  results <- read.csv(table)
  expect_identical(status, 0L)
  expect_true(nrow(results) > 5 && all(results$right & results$ours > 0))
})
