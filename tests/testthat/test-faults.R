writes_in_place <- function(call) {
  grepl("^(copy|swap|axpy|scal|rot|dgmm|ge[amr].?|[gst][bry][mrs].?.?)gpu$", called_name(call))
}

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

dense_copies <- function(inputs) lapply(inputs, function(x) if (inherits(x, "gpuarray")) gpusync(x + 0) else x)

test_that("whichever allocation fails, the call is an error that leaves its inputs intact and leaks nothing", {
  inputs <- gpusync(call_inputs())
  start <- live_bytes()
  for (call in c(named_calls, base_calls)) {
    used <- names(inputs) %in% all.vars(call)
    own <- dense_copies(inputs[used])
    before <- values_of(own)
    in_place <- writes_in_place(call)
    for (granted in 0:1e5) {
      out <- rationed(call, own, granted, Inf)
      if (!inherits(out$value, "error")) break
      if (!grepl("cannot allocate", conditionMessage(out$value)) || in_place && !identical(values_of(own), before)) break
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
    granted <- 0
    while (isTRUE((out <- result(granted))[[2]]) && isTRUE(all.equal(out[[1]], expected))) {
      granted <- granted + 1 + granted %/% 40
    }
    expect_equal(out, list(expected, FALSE), info = paste(deparse(call), granted))
  }
})

test_that("an interrupt at any moment leaves the inputs intact and leaks nothing", {
  inputs <- gpusync(call_inputs())
  before <- values_of(inputs)
  start <- live_bytes()
  set.seed(1)
  calls <- c(base_calls, Filter(function(call) grepl("fit|svd|^mm|cg|res", called_name(call)), named_calls))
  interrupts <- 0
  for (round in 1:40) {
    interrupts <- interrupts + tryCatch(interrupt = function(i) 1, {
      system(paste("sleep", runif(1, 0.02, 0.05), "&& kill -INT", Sys.getpid(), "&"))
      for (call in sample(calls, 1e4, TRUE)) gpusync(eval(call, inputs))
      0
    })
  }
  expect_identical(interrupts, 40)
  expect_identical(values_of(inputs), before)
  expect_identical(live_bytes(), start)
})

test_that("100,000 mixed operations leave host and device memory flat", {
  skip_if_instrumented("a sanitizer holds on to freed memory")
  out <- in_new_process(inputs = call_inputs(), {
    library(cudamatrix)
    calls <- alist(
      S %*% M, sum(v * w), solve(S, v), v[i], `[<-`(M, 2, 2, 7), axpygpu(v, w, 0), rnormgpu(9), sort(v), P %*% v, t(M) + M,
      chol(S), gathergpu(M), mmgpu(h, h), colSums(X), tryCatch(chol(-S), error = identity), D %*% v, cumsum(v), c(v, w),
      creategpu(h), crossprod(X)
    )
    usage <- function(count) {
      for (call in rep_len(calls, count)) gpusync(eval(call, inputs))
      cells <- sum(gc()[, 2])
      status <- read.dcf("/proc/self/status", "VmRSS")
      c(resident = as.numeric(sub("kB", "", status)) / 1024, r_heap = cells, device = gpustats()$bytes_live)
    }
    usage(1e4)
    warm <- usage(1e4)
    usage(1e5) - warm
  })
  expect_identical(out[["device"]], 0)
  expect_lt(out[["r_heap"]], 0.5)
  expect_lt(out[["resident"]], 8)
})
