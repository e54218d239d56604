test_that("calls give the same results when R collects at every allocation", {
  skip_if_not(nzchar(Sys.getenv("CUDAMATRIX_TEST_TORTURE")), "slow: see make gctorture")
  calls <- alist(
    creategpu(h, type = "single"), gathergpu(M), eyegpu(2), -v * w, M[[2]], v[i], t(M), `[<-`(v, 1, value = 7), c(v, w),
    axpygpu(v, w), swapgpu(v, w), symvgpu(A = S, x = v, y = w), runifgpu(2, 1), sum(v), rowSums(M), nrm2gpu(v),
    cumsum(v), which(v > 0.5), sort(v), order(v), labelled %*% labelled, solve(S, v), det(S), chol(S), chol(S, TRUE),
    backsolve(S, v), qr.qty(qr(X), y), qr.solve(X, y), svd(X), eigen(S, TRUE), P %*% v, D %*% v, cggpu(D, v)$x,
    mmgpu(h, h), addgpu(h, h), tgpu(h), fft(v + 1), unserialize(serialize(v, NULL)) + 1, `names<-`(v, 1:6),
    gpustats()[0], gpudevice(), labelled[2:1, ], labelled[1, ], labelled[1, 1], `[<-`(labelled[1, ], 4, value = 1),
    cbind(labelled, a = 1), t(labelled), drop(labelled[, 1, drop = FALSE]), colSums(labelled), sweep(M, 2, v),
    ifelse(v > 0.5, v, w), pmax(v, w), as.matrix(rbind(P, v))
  )
  inputs <- c(call_inputs(), list(labelled = creategpu(labelled(diag(2), c("a", "b")))))
  # A new process has a small heap, which makes each collection far cheaper.
  run <- function(torture) {
    in_new_process(inputs = inputs, calls = calls, torture = torture, env = "R_ENABLE_JIT=0", {
      library(cudamatrix)
      lapply(calls, function(call) {
        # Loads what the call needs.
        eval(call, inputs)
        gctorture(torture)
        on.exit(gctorture(FALSE))
        gathergpu(eval(call, inputs))
      })
    })
  }
  expect_identical(run(TRUE), run(FALSE))
})
