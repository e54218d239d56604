test_that("an interrupt at any moment leaves the inputs intact and leaks nothing", {
  inputs <- gpusync(call_inputs())
  before <- values_of(inputs)
  start <- live_bytes()
  set.seed(1)
  calls <- c(base_calls, Filter(function(call) grepl("fit|svd|^mm|cg|res", called_name(call)), named_calls))
  # R warns after an interrupt during lazy loading, and testthat's handler of warnings catches no interrupt.
  for (call in calls) eval(call, inputs)
  # One sender serves every round, as system() would ignore a signal that came before it returned.
  sender <- pipe(paste("while read -r delay; do sleep $delay; kill -INT", Sys.getpid(), "; done"), "w")
  on.exit(close(sender))
  for (round in 1:40) {
    tryCatch(interrupt = identity, {
      writeLines(format(runif(1, 0.02, 0.05)), sender)
      flush(sender)
      due <- Sys.time() + 20
      while (Sys.time() < due) gpusync(eval(sample(calls, 1)[[1]], inputs))
      stop("no interrupt came in round ", round)
    })
  }
  expect_identical(values_of(inputs), before)
  expect_identical(live_bytes(), start)
})

test_that("100,000 mixed operations leave host and device memory flat", {
  skip_if_instrumented("a sanitizer holds on to freed memory")
  out <- in_new_process(inputs = call_inputs(), {
    library(cudamatrix)
    calls <- alist(
      S %*% M, sum(v * w), solve(S, v), v[i], `[<-`(M, 2, 2, 7), axpygpu(v, w, 0), rnormgpu(9), sort(v), P %*% v,
      t(M) + M, chol(S), gathergpu(M), mmgpu(h, h), colSums(X), tryCatch(chol(-S), error = identity), D %*% v,
      cumsum(v), c(v, w), creategpu(h), crossprod(X)
    )
    usage <- function(count) {
      for (call in rep_len(calls, count)) gpusync(eval(call, inputs))
      # R frees an object with a finalizer only at the collection after the one that finds it dead.
      gc()
      cells <- sum(gc()[, 2])
      status <- read.dcf("/proc/self/status", "VmRSS")
      c(resident = as.numeric(sub("kB", "", status)) / 1024, r_heap = cells, device = gpustats()$bytes_live)
    }
    # Enough to take R's heap through whole cycles of collection.
    warm <- usage(1e5)
    usage(1e5) - warm
  })
  expect_identical(out[["device"]], 0)
  expect_lt(out[["r_heap"]], 0.5)
  expect_lt(out[["resident"]], 8)
})
