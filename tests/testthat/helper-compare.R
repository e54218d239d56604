# Base R is the reference: these run one function on ordinary objects and on device arrays.

with_options <- function(new, code) {
  old <- options(new)
  on.exit(options(old))
  code
}

to_device <- function(x) if (is.numeric(x) || is.logical(x)) creategpu(x, type = typeof(x)) else x

outcome <- function(f, arguments) {
  tryCatch(suppressWarnings(do.call(f, arguments)), error = identity)
}

# Our messages mostly begin with base R's. Where they do not, both must match one of these.
error_causes <- c(
  "more or less than one element" = "attempt to select|invalid negative subscript",
  "out of bounds" = "subscript out of bounds|no 'dimnames' attribute|in integerOneIndex",
  "number of subscripts" = "(incorrect|improper) number of (subscripts|dimensions)",
  "mixed signs" = "mixed with negative|can't mix",
  "non-conformable" = "non-conformable|wrong dimensions",
  "rows differ" = "must have the same number of rows",
  "parts differ" = "of matrices must match",
  "wrong dim" = "do not match the length of object",
  "too many dimensions" = "'x' is an array",
  "bad nrow" = "invalid 'nrow'",
  "not square or empty" = "non-square matrix|0 x 0 matrix",
  "singular" = "singular matrix 'a'",
  "not a matrix" = "no applicable method for 'isSymmetric'"
)

has_same_cause <- function(ours, theirs) {
  startsWith(ours, theirs) || any(vapply(error_causes, function(cause) all(grepl(cause, c(ours, theirs))), NA))
}

# Says how two results differ, or returns NULL. `tolerance` is relative, element by element, with
# sizes below `floor` counted as `floor`.
difference <- function(actual, expected, tolerance, floor, tell_na_from_nan) {
  if (inherits(expected, "error") || inherits(actual, "error")) {
    both <- inherits(expected, "error") && inherits(actual, "error")
    return(if (!both || !has_same_cause(conditionMessage(actual), conditionMessage(expected))) "errors differ")
  }
  if (typeof(actual) != typeof(expected) || length(actual) != length(expected)) {
    return("type or length differs")
  }
  sorted_attributes <- function(x) as.list(attributes(x))[sort(as.character(names(attributes(x))))]
  if (!identical(unname(sorted_attributes(actual)), unname(sorted_attributes(expected)))) {
    return("attributes differ")
  }
  if (is.list(expected)) {
    return(unlist(Map(difference, actual, expected, tolerance, floor, tell_na_from_nan))[1])
  }
  if (!is.double(expected)) {
    return(if (!identical(actual, expected)) "values differ")
  }
  close <- actual == expected | is.na(actual) & is.na(expected) |
    is.finite(expected) & abs(actual - expected) <= tolerance * base::pmax(abs(expected), floor)
  wrong <- base::which(is.na(close) | !close | tell_na_from_nan & is.nan(actual) != is.nan(expected))
  if (length(wrong) > 0) {
    first <- wrong[[1]]
    sprintf("%d values differ; [%d] is %.17g, not %.17g", length(wrong), first, actual[first], expected[first])
  }
}

brief <- function(x) {
  text <- if (inherits(x, "error")) paste("error:", conditionMessage(x)) else deparse(x, nlines = 4)
  paste(text, collapse = " ")
}

# `on` lists the ways to place the arguments: each element holds those that go to the device.
expect_like_base <- function(f, ..., on = list(seq_len(...length())), tolerance = 1e-13, floor = 0,
                             tell_na_from_nan = TRUE, implicit = "error", info = NULL) {
  arguments <- list(...)
  expected <- outcome(f, arguments)
  problems <- NULL
  for (positions in on) {
    moved <- arguments
    moved[positions] <- lapply(arguments[positions], to_device)
    actual <- gathergpu(with_options(list(cudamatrix.implicit = implicit), outcome(f, moved)))
    problem <- difference(actual, expected, tolerance, floor, tell_na_from_nan)
    if (!is.null(problem)) {
      problems <- c(problems, paste0(
        brief(if (is.character(f)) f else substitute(f)), " ", toString(info), " with ", toString(positions),
        " on the device: ", problem, "\n  arguments: ", brief(arguments), "\n  got: ",
        brief(actual), "\n  base R: ", brief(expected)
      ))
    }
  }
  expect(is.null(problems), paste(problems[1]))
}

error_text <- function(code) sub(" definite", "", conditionMessage(tryCatch(code, error = identity)))

either_side <- list(1, 2, 1:2)

# How far each counter of gpustats() moves while `code` runs. A result can take over the memory of an
# input that R has collected, so collecting first makes the cost the same in every run.
cost_of <- function(code) {
  gc()
  before <- unlist(gpustats())
  force(code)
  as.list(unlist(gpustats()) - before)
}

live_bytes <- function() {
  gc()
  gpustats()$bytes_live
}

# Runs `code` with room for this many more bytes on the device.
with_room <- function(bytes, code) with_options(list(cudamatrix.memory_limit = live_bytes() + bytes), code)

# Evaluates an expression in a new R process and returns its value.
in_new_process <- function(code, ..., env = character()) {
  files <- c(tempfile(), tempfile())
  on.exit(unlink(files))
  saveRDS(list(code = substitute(code), values = list(...), paths = .libPaths()), files[[1]])
  script <- paste(
    "f <- commandArgs(TRUE); job <- readRDS(f[1]); .libPaths(job$paths);",
    "saveRDS(eval(job$code, job$values, globalenv()), f[2])"
  )
  log <- suppressWarnings(system2(
    file.path(R.home("bin"), "Rscript"), c("-e", shQuote(script), files),
    env = c("R_TESTS=", env), stdout = TRUE, stderr = TRUE, timeout = 300
  ))
  if (!is.null(attr(log, "status"))) stop(paste(log, collapse = "\n"))
  readRDS(files[[2]])
}

with_warnings <- function(code) {
  seen <- character()
  value <- withCallingHandlers(code, warning = function(w) {
    seen <<- c(seen, conditionMessage(w))
    invokeRestart("muffleWarning")
  })
  list(value = value, warnings = seen[seen != "NaNs produced"])
}

# Runs `code` until R stops it at its next check for an interrupt.
within_seconds <- function(seconds, code) {
  setTimeLimit(elapsed = seconds, transient = TRUE)
  on.exit(setTimeLimit())
  code
}
