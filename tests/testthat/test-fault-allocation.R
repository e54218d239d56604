# Returns the call's value or error, and whether any allocation was refused.
rationed <- function(call, inputs, granted, refused) {
  ration <- function(granted, refused = 0) .Call(cudamatrix:::C_ration_allocations, granted, refused)
  ration(granted, refused)
  on.exit(ration(Inf))
  # What was written in place is complete, and a failure after that would not be the call's.
  finish <- if (writes_in_place(call)) identity else gpusync
  value <- tryCatch(finish(eval(call, inputs)), error = identity)
  list(value = value, refused = ration(Inf))
}

# Every count, up to `dense`, and then ever fewer. compute-sanitizer is too slow for more than the first few.
rations <- function(dense) {
  if (is_instrumented() && gpubackend() == "cuda") dense <- 3
  out <- 0
  while ((last <- out[[length(out)]]) < 1e4) out <- c(out, last + 1 + last %/% dense)
  out
}

dense_copies <- function(inputs) lapply(inputs, function(x) if (inherits(x, "gpuarray")) gpusync(x + 0) else x)

test_that("whichever allocation fails, the call is an error that leaves its inputs intact and leaks nothing", {
  inputs <- gpusync(call_inputs())
  start <- live_bytes()
  every <- rations(Inf)
  for (call in c(named_calls, base_calls)) {
    used <- names(inputs) %in% all.vars(call)
    own <- dense_copies(inputs[used])
    before <- values_of(own)
    in_place <- writes_in_place(call)
    for (granted in every) {
      out <- rationed(call, own, granted, Inf)
      if (!inherits(out$value, "error")) break
      if (!grepl("cannot allocate", conditionMessage(out$value))) break
      if (in_place && !identical(values_of(own), before)) break
    }
    expect_true(granted > 0 && !inherits(out$value, "error"), info = paste(deparse(call), granted))
    expect_identical(identical(values_of(own), before), !in_place, info = deparse(call))
  }
  rm(own, out)
  expect_identical(live_bytes(), start)
})

test_that("a call that is tried again after one failed allocation gives the same result", {
  inputs <- gpusync(call_inputs())
  set.seed(1)
  for (call in c(named_calls, base_calls)) {
    result <- function(granted) {
      own <- dense_copies(inputs[names(inputs) %in% all.vars(call)])
      out <- rationed(call, own, granted, 1)
      if (inherits(out$value, "error")) out$value else list(values_of(list(out$value, own)), out$refused)
    }
    expected <- result(Inf)[[1]]
    for (granted in rations(40)) {
      out <- result(granted)
      if (!isTRUE(out[[2]]) || !isTRUE(all.equal(out[[1]], expected))) break
    }
    expect_equal(out, list(expected, FALSE), info = paste(deparse(call), granted))
  }
})
