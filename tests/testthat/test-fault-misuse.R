freed_array <- function() {
  x <- onesgpu(6, 6)
  freegpu(x)
  x
}

# These take no numbers, or any object at all.
without_operands <- c(
  "gathergpu", "isgpu", "freegpu", "gpubackend", "gpuquery", "gpustats", "gpusync", "gpudevice", "gpucluster",
  "blocksgpu"
)

test_that("the table of calls covers every export", {
  exports <- getNamespaceExports("cudamatrix")
  # The last two compute on the host.
  covered <- c(vapply(c(named_calls, base_calls), called_name, ""), without_operands, "fft", "mvfft")
  expect_identical(setdiff(exports, covered), character())
})

test_that("a wrong type, shape or size, NA and a freed array are each an error", {
  inputs <- call_inputs()
  never <- list("a", list(1, 2), sum, factor(1:6), 1i, freed_array())
  sizes <- list(NA, NaN, -1, -Inf, Inf, 1e300, numeric())
  shapes <- list(onesgpu(7, 5), onesgpu(0))
  for (call in named_calls) {
    arguments <- as.list(call)[-1]
    operands <- vapply(arguments, is.name, NA)
    # Samplers recycle their parameters, and gbmv takes its shape from its vectors.
    conform <- sum(operands) > 1 && !grepl("^r[a-z]+gpu|subset|gbmv", called_name(call))
    for (k in seq_along(arguments)) {
      name <- c(names(arguments)[k], "")[[1]]
      is_size <- name %in% c("n", "nrow", "ncol", "k", "kl", "ku", "maxit", "restart", "seed") ||
        grepl("mode|trans", name)
      # As in base R, a sampler takes the length of a longer `n`.
      bad <- c(never[name != "n" | lengths(never) == 1], if (is_size) sizes, if (operands[[k]] && conform) shapes)
      for (value in bad) {
        spoiled <- as.call(replace(as.list(call), k + 1, list(quote(bad))))
        out <- outcome(function() gpusync(eval(spoiled, c(inputs, list(bad = value)))), list())
        what <- if (isgpu(value)) paste("a device array of", length(value)) else deparse(value)[[1]]
        expect(inherits(out, "cudamatrix_error"), paste(deparse1(spoiled), "with", what, "gave", class(out)[[1]]))
      }
    }
  }
})

test_that("no mixture of arguments crashes, or harms other arrays", {
  junk <- function() {
    sparse <- sparsegpu(eyegpu(6))
    list(
      NULL, NA, NA_real_, NA_character_, TRUE, -1, 0, 1, 2, 0.5, 2^31, -2^31, 2^53, 1e300, Inf, numeric(), "a", 1i, sum,
      list(), list(1, "a"), factor(1:6), c(NA, 1), -(1:2), c(2^31, 2^31), iris, as.raw(1), freed_array(), onesgpu(0),
      onesgpu(0, 6), onesgpu(6, 0), onesgpu(1), onesgpu(7, 5), onesgpu(6, 6, "single"), onesgpu(6, 6, "logical"),
      onesgpu(6, type = "integer") * NA, onesgpu(6, 6) * Inf, onesgpu(6) * -1e300, creategpu(array(1, c(2, 3, 6))),
      creategpu(array(1:6)), sparse, sparse * NA, sparsegpu(matrix(0, 0, 6)), sparsegpu(matrix(0, 6, 6)),
      bandedgpu(matrix(1, 6, 4)), structure("a", class = "gpuarray"), structure(list(), class = "gpusparse"),
      structure(list(), class = c("gpuqr", "qr")), qr(onesgpu(2, 6))
    )
  }
  calls <- c(named_calls, base_calls, calls_on(without_operands, v))
  canary <- creategpu(1:1000)
  start <- live_bytes()
  # Base R's own attempts at huge results must fail too.
  mem.maxVSize(2048)
  on.exit(mem.maxVSize(Inf))
  # Before R 4.3, R CMD check makes a long operand of && abort, in base R's own code too. Now it is an error.
  old <- Sys.getenv("_R_CHECK_LENGTH_1_LOGIC2_")
  Sys.setenv("_R_CHECK_LENGTH_1_LOGIC2_" = "true")
  on.exit(Sys.setenv("_R_CHECK_LENGTH_1_LOGIC2_" = old), add = TRUE)
  rounds <- as.integer(Sys.getenv("CUDAMATRIX_TEST_ROUNDS", "12"))
  errors <- 0
  with_room(2^26, for (round in seq_len(rounds)) {
    values <- c(call_inputs(), list(junk = junk()))
    set.seed(round)
    for (call in rep(calls, 2)) {
      parameters <- setdiff(names(formals(match.fun(called_name(call)))), c("...", names(call)))
      places <- c(as.list(seq_along(call)[-1]), as.list(parameters[-seq_len(length(call) - 1)]))
      for (place in sample(places, min(length(places), sample(3, 1)))) {
        call[[place]] <- call("[[", quote(junk), sample(length(values$junk), 1))
      }
      capture.output(out <- outcome(function() within_seconds(2, gathergpu(eval(call, values))), list()))
      errors <- errors + inherits(out, "error")
      if (inherits(out, "cudamatrix_device_error")) fail(paste(deparse1(call), conditionMessage(out)))
    }
  })
  rm(values, out)
  expect_gt(errors, rounds * length(calls))
  expect_identical(gathergpu(canary), as.double(1:1000))
  expect_identical(live_bytes(), start)
})
