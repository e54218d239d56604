with_cluster <- function(code) {
  cl <- parallel::makeCluster(2)
  on.exit(for (k in 1:2) tryCatch(parallel::stopCluster(cl[k]), error = function(e) close(cl[[k]]$con)))
  parallel::clusterCall(cl, eval, call(".libPaths", .libPaths()))
  code(cl)
}

# Gives the first worker the first `rows` rows of each element of `data`, and the second the rest.
deal_rows <- function(cl, data, rows, place = identity) {
  first <- seq_len(NROW(data[[1]])) <= rows
  for (k in 1:2) {
    kept <- first == (k == 1)
    part <- lapply(data, function(x) if (is.matrix(x)) place(x[kept, , drop = FALSE]) else x[kept])
    parallel::clusterExport(cl[k], names(part), list2env(part))
  }
  sapply(names(data), function(name) blocksgpu(cl, name), simplify = FALSE)
}

test_that("each machine's devices go to its workers in turn", {
  in_turn <- cudamatrix:::devices_in_turn
  expect_identical(in_turn(c("a", "b", "a", "a", "b"), c(2L, 4L, 2L, 2L, 4L)), c(1L, 1L, 2L, 1L, 2L))
  expect_error(gpucluster(2), "must be a cluster", class = "cudamatrix_error")
})

with_cluster(function(cl) {
  test_that("workers that share a card divide its memory", {
    workers <- gpucluster(cl)
    expect_identical(workers$backend, rep(gpubackend(), 2))
    expect_identical(gpucluster(cl), workers)
    capture.output(devices <- gpuquery())
    expect_identical(workers$device, rep_len(seq_along(devices), 2))
    if (length(devices) == 1) {
      expect_lt(sum(workers$memory_limit), devices[[1]]$memory)
      expect_identical(unlist(parallel::clusterEvalQ(cl, getOption("cudamatrix.memory_limit"))), workers$memory_limit)
    }
  })

  test_that("device arrays travel to and from workers whole", {
    banded <- bandedgpu(list(c(1.5, NA), 3:1, -1), c(-1, 0, 2))
    arrays <- list(
      creategpu(labelled(diag(3))) * 2, creategpu(diag(3) / 3, type = "single"), creategpu(diag(3), type = "integer"),
      eyegpu(3) > 0, banded, sparsegpu(banded)
    )
    work <- function(x) list(x, x %*% x, isgpu(x))
    environment(work) <- globalenv()
    returned <- parallel::parLapply(cl, arrays, work)
    expect_identical(gathergpu(returned), gathergpu(lapply(arrays, work)))
    expect_identical(lapply(returned, function(x) class(x[[1]])), lapply(arrays, class))
    expect_true(is_single(returned[[2]][[2]]))
    from_each <- parallel::clusterEvalQ(cl, onesgpu(2, 2))
    expect_identical(gathergpu(from_each[[1]] %*% from_each[[2]]), matrix(2, 2, 2))
  })

  test_that("a linear fit on workers equals that of one process", {
    set.seed(1)
    d <- regression_data(3000)
    d$both <- cbind(a = d$normal, b = d$count)
    parts <- c("coefficients", "std.errors", "rank", "df.residual")
    for (rows in c(0, 2, 1700)) {
      held <- deal_rows(cl, d, rows, if (rows == 2) identity else creategpu)
      expect_equal(lmfitgpu(held$x, held$normal), lmfitgpu(d$x, d$normal)[parts], tolerance = 1e-10)
      expect_equal(lmfitgpu(held$x, held$both, held$w), lmfitgpu(d$x, d$both, d$w)[parts], tolerance = 1e-10)
    }
    downloaded <- function() sum(unlist(parallel::clusterEvalQ(cl, gpustats()$bytes_downloaded)))
    before <- downloaded()
    lmfitgpu(held$x, held$normal)
    expect_lt(downloaded() - before, 8 * 3000 / 4)
    single <- deal_rows(cl, d, 1000, function(x) creategpu(x, type = "single"))
    expect_equal(lmfitgpu(single$x, single$normal), lmfitgpu(d$x, d$normal)[parts], tolerance = 1e-5)
  })

  test_that("a generalised fit on workers equals glm's", {
    set.seed(2)
    d <- regression_data(2000)
    d$trials <- cbind(d$binary, c(1 - d$binary[1:700], d$w[-(1:700)]))
    d$class <- factor(d$binary, labels = c("no", "yes"))
    d$fraction <- d$w + 0.5
    held <- deal_rows(cl, d, 700, creategpu)
    calls <- alist(
      fit(x, class, family = binomial()), fit(x, trials, fraction, family = binomial()), fit(x, normal, fraction),
      fit(x, count, w, offset = offset, family = poisson(), start = rep(0, 6)), fit(x, count, family = quasipoisson()),
      fit(x, positive, w, family = Gamma("log"), mustart = positive), fit(x, binary, fraction, family = binomial()),
      fit(x, positive, fraction, family = inverse.gaussian("log"), intercept = FALSE, control = list(maxit = 3))
    )
    for (call in calls) {
      expected <- with_warnings(eval(call, c(d, fit = glm.fit)))
      actual <- with_warnings(eval(call, c(held, fit = glmfitgpu)))
      expect_identical(actual$warnings, expected$warnings)
      parts <- setdiff(names(actual$value), c("std.errors", "dispersion", "R", "family"))
      expect_equal(actual$value[parts], expected$value[parts], tolerance = 1e-9, info = deparse(call))
      summary <- suppressWarnings(summary.glm(expected$value))
      expect_equal(actual$value$std.errors[-4], coef(summary)[, 2])
      expect_equal(actual$value$dispersion, summary$dispersion)
      expect_equal(abs(actual$value$R[1:5, ]), abs(expected$value$R[1:5, ]))
    }
    expect_identical(glmfitgpu(held$x, held$count, family = MASS::negative.binomial(3))$aic, NA_real_)
  })

  test_that("a worker streams a block that does not fit, and keeps nothing afterwards", {
    set.seed(3)
    d <- regression_data(20000)
    held <- deal_rows(cl, d, 9000)
    parallel::clusterEvalQ(cl, {
      gc()
      live <- gpustats()$bytes_live
      old <- options(cudamatrix.memory_limit = live + 3e5)
    })
    fit <- glmfitgpu(held$x, held$count, family = poisson())
    parts <- c("coefficients", "deviance", "aic")
    expect_equal(fit[parts], glm.fit(d$x, d$count, family = poisson())[parts])
    expect_identical(unlist(parallel::clusterEvalQ(cl, {
      options(old)
      gc()
      gpustats()$bytes_live - live
    })), c(0, 0))
  })

  test_that("blocks that do not belong together are refused", {
    held <- deal_rows(cl, list(x = cbind(a = 1, b = 1:8), y = c(1:7, NA), class = factor(rep(1:2, 4))), 4)
    expect_output(print(held$x), "'x' on 2 workers")
    expect_error(lmfitgpu(held$x, held$y), "worker 2: .*missing values in 'y'", class = "cudamatrix_error")
    expect_error(lmfitgpu(held$x, 1:8), "'y' must be too", class = "cudamatrix_error")
    expect_error(lmfitgpu(diag(8), held$y), "gpublocks", class = "cudamatrix_error")
    expect_error(lmfitgpu(held$x, blocksgpu(cl, "absent")), "no variable 'absent'")
    parallel::clusterEvalQ(cl[2], class <- relevel(class, "2"))
    expect_error(glmfitgpu(held$x, held$class, family = binomial()), "differ in the levels")
    parallel::clusterEvalQ(cl[2], x <- x[, 2:1])
    expect_error(lmfitgpu(held$x, held$y), "differ in the column names")
  })

  test_that("unread replies and a dead worker give errors, and never a partial fit", {
    held <- deal_rows(cl, list(x = cbind(1, 1:8), y = (1:8)^2), 4)
    fatal <- poisson()
    fatal$variance <- function(mu) if (get("y", globalenv())[[1]] == 1) quit("no") else mu
    environment(fatal$variance) <- globalenv()
    expect_error(glmfitgpu(held$x, held$y, family = fatal), "worker has died", class = "cudamatrix_error")
    expect_error(lmfitgpu(blocksgpu(cl[2], "x"), blocksgpu(cl[2], "y")), "unread replies", class = "cudamatrix_error")
  })
})
