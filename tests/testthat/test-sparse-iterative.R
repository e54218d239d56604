solvers <- list(jacobi = jacobigpu, cg = cggpu, bicgstab = bicgstabgpu, gmres = gmresgpu)
forms <- c(storages, dense = function(x) creategpu(as.matrix(x)))

failure <- function(code) tryCatch(code, cudamatrix_not_converged = identity)

test_that("every solver reaches its tolerance, in each storage and precision", {
  set.seed(1)
  b <- rnorm(144)
  for (name in names(solvers)) {
    host <- grid_matrix(12, if (name == "cg") 0 else 0.4, 0.5)
    for (form in forms) {
      for (type in names(precisions)) {
        out <- solvers[[name]](creategpu(form(host), type = type), creategpu(b, type = type))
        tol <- c(double = 1e-8, single = 1e-5)[[type]]
        expect_identical(is_single(out$x), type == "single")
        expect_lt(relative_residual(host, out$x, b), 1.05 * tol)
        expect_equal(out$residuals[c(1, out$iterations + 1)] / c(1, relative_residual(host, out$x, b)), c(1, 1),
          tolerance = 0.05
        )
        expect_gt(out$residuals[[out$iterations]], tol / 2)
      }
    }
  }
})

# Short runs of every step, so that racecheck gets through them all.
for (name in names(solvers)) {
  test_that(paste("the first steps of", name, "do not depend on the storage"), {
    set.seed(1)
    b <- rnorm(625)
    # Five bands stay in the GPU's shared memory, and nine do not.
    hosts <- list(grid_matrix(25, shift = 1), as_general(toeplitz(c(9, rep(-1, 4), numeric(620)))))
    for (more in if (name == "jacobi") list(NULL) else list(NULL, list(preconditioner = "jacobi"))) {
      steps <- function(a, type) {
        system <- lapply(list(a, b), creategpu, type = type)
        gathergpu(do.call(solvers[[name]], c(system, tol = 0, maxit = 2, more))$x)
      }
      for (host in hosts) {
        expected <- steps(as.matrix(host), "double")
        for (type in names(precisions)) {
          for (store in storages) expect_equal(steps(store(host), type), expected, tolerance = 100 * precisions[[type]])
        }
      }
    }
  })
}

test_that("large banded systems are solved as they are, symmetric or nearly so", {
  skip_if_racecheck()
  set.seed(2)
  n <- 2^18 + 3
  bands <- list(runif(n - 700), runif(n - 1), 5 + runif(n))
  mirrored <- c(bands, bands[2:1])
  offsets <- c(-700, -1, 0, 1, 700)
  changed <- function(k, at) replace(mirrored, k, list(replace(mirrored[[k]], at, -1)))
  systems <- list(
    bandedgpu(mirrored, offsets), bandedgpu(changed(1, 1), offsets), bandedgpu(changed(4, n - 1), offsets),
    bandedgpu(bands, offsets[1:3]), bandedgpu(bands[3], 0), bandedgpu(mirrored[-3], offsets[-3])
  )
  b <- rnorm(n)
  steps <- function(a) gathergpu(gmresgpu(a, b, b, tol = 0, maxit = 1)$x)
  for (a in systems) expect_equal(steps(a), steps(sparsegpu(a)), tolerance = 1e-13)
  expect_lt(relative_residual(gathergpu(systems[[1]]), gathergpu(cggpu(systems[[1]], b)$x), b), 1.05e-8)
})

test_that("tol = 0 takes exactly the textbook's steps", {
  set.seed(2)
  host <- grid_matrix(20)
  b <- rnorm(400)
  times <- function(x) as.vector(host %*% x)
  for (steps in c(0, 1, 7, 40)) {
    x <- smooth <- start <- rnorm(400)
    p <- r <- b - times(x)
    history <- relative_residual(host, smooth, b)
    for (k in seq_len(steps)) {
      alpha <- sum(r^2) / sum(p * times(p))
      x <- x + alpha * p
      following <- r - alpha * times(p)
      p <- following + sum(following^2) / sum(r^2) * p
      r <- following
      smooth <- smooth + 2 / 3 * (b - times(smooth)) / 4
      history <- c(history, relative_residual(host, smooth, b))
    }
    for (form in forms) {
      expect_equal(gathergpu(cggpu(form(host), b, start, 0, steps)$x), x, tolerance = 1e-10)
      out <- gathergpu(jacobigpu(form(host), b, start, 0, steps))
      expect_equal(out[1:3], list(x = smooth, iterations = steps, residuals = history), tolerance = 1e-12)
    }
  }
  for (solver in solvers) {
    for (a in list(diag(3), grid_matrix(2))) {
      out <- solver(a, seq_len(nrow(a)), tol = 0, maxit = 700)
      expect_identical(c(out$iterations, length(out$residuals)), 700:701)
      expect_lt(relative_residual(a, out$x, seq_len(nrow(a))), 1e-14)
    }
  }
})

test_that("conjugate gradients on bands keeps pace with other storage on hard and badly scaled systems", {
  set.seed(9)
  n <- 60
  spectra <- list(
    graded = 10^seq(0, 8, length.out = n), clustered = 1 + 1e-9 * runif(n), outliers = c(1e-7, 1e7, runif(n - 2, 1, 2)),
    huge = 1e250 * (1:n), tiny = 1e-250 * (1:n), subnormal_squares = 1e-160 * (1:n)
  )
  b <- rnorm(n)
  for (name in names(spectra)) {
    d <- spectra[[name]]
    runs <- lapply(storages, function(store) gathergpu(cggpu(store(Matrix::Diagonal(x = d)), b)))
    expect_equal(runs$banded$x * d, b, tolerance = 1e-7, info = name)
    # Rounding makes the graded system take 13 times its order, and there the prediction costs a fifth more.
    expect_lt(runs$banded$iterations, 1.3 * runs$sparse$iterations + 3, label = name)
  }
})

test_that("long banded systems take the same steps as sparse ones", {
  set.seed(8)
  stop_at <- if (is_racecheck()) list(tol = 0, maxit = 2) else list(tol = 1e-5)
  for (n in c(7e4, 6e5) + 1) {
    a <- bandedgpu(list(-1, -1, runif(n, 5, 6), -1, -1), c(-300, -1, 0, 1, 300))
    b <- rnormgpu(n)
    for (solver in solvers[1:3]) {
      runs <- lapply(list(a, sparsegpu(a)), function(a) gathergpu(do.call(solver, c(list(a, b), stop_at))))
      expect_equal(runs[[1]], runs[[2]], tolerance = 1e-6)
    }
  }
})

test_that("on a banded matrix, an iteration of Jacobi or conjugate gradients is one pass", {
  a <- bandedgpu(list(-1, rep(2, 400), -1), -1:1)
  for (solver in list(jacobigpu, cggpu)) {
    passes <- function(steps) cost_of(solver(a, 1:400, tol = 0, maxit = steps))$fused_passes
    expect_identical(passes(150) - passes(50), 100)
  }
})

test_that("the scale and the shape of the system do not matter", {
  set.seed(3)
  host <- grid_matrix(6, shift = 1)
  b <- labelled(random_matrix(6, 6))
  expected <- b
  expected[] <- solve(as.matrix(host), c(b))
  for (solver in solvers) {
    for (scale in c(1, 1e-250, 1e250)) expect_equal(solver(host, b * scale, tol = 1e-12)$x / scale, expected)
    for (scale in c(1e-300, 1e-160, 1e-100, 1e100, 1e160)) {
      expect_equal(solver(host * scale, b, tol = 1e-12)$x * scale, expected)
    }
    expect_identical(solver(host, b, x0 = expected)$iterations, 0L)
    expect_identical(solver(host, 0 * b, x0 = b)$x, 0 * b)
    expect_lt(max(abs(solver(host, 0 * b, x0 = b, tol = 0, maxit = 50)$x)), 1e-3)
    expect_identical(solver(creategpu(host), b)$residuals, solver(creategpu(host), b)$residuals)
  }
})

test_that("incomplete factors equal the matrix on its pattern", {
  for (type in names(precisions)) {
    tolerance <- 100 * precisions[[type]]
    host <- grid_matrix(7, 0.3)
    pattern <- as.matrix(host != 0)
    lu <- densified(gathergpu(ilugpu(creategpu(host, type = type))))
    expect_equal((lu$L %*% lu$U)[pattern], as.matrix(host)[pattern], tolerance = tolerance)
    expect_identical(lu$L != 0, pattern & lower.tri(pattern, TRUE))
    expect_identical(lu$U != 0, pattern & upper.tri(pattern, TRUE))
    r <- densified(gathergpu(icholgpu(creategpu(grid_matrix(7), type = type))))
    expect_equal(crossprod(r)[pattern], as.matrix(grid_matrix(7))[pattern], tolerance = tolerance)
  }
  expect_equal(as.matrix(icholgpu(cov(trees))), chol(cov(trees)))
  expect_error(ilugpu(rbind(c(1, 2, 0), c(2, 4, 1), c(0, 1, 1))), "row 2, where the pivot is 0")
  expect_error(ilugpu(diag(c(1, 1, 0))), "row 3")
  expect_error(icholgpu(matrix(c(1, 2, 2, 1), 2)), "row 2, where the pivot is -3")
  expect_error(icholgpu(grid_matrix(3, 0.3)), "symmetric")
  expect_error(ilugpu(diag(c(1, NA))), "missing")
  expect_error(ilugpu(matrix(1:6, 2)), "square")
})

test_that("preconditioners save iterations", {
  set.seed(4)
  scales <- Matrix::Diagonal(x = 10^runif(400, 0, 1))
  host <- as_general(scales %*% grid_matrix(20) %*% scales)
  b <- rnorm(400)
  for (solver in solvers[-1]) {
    for (form in forms) {
      a <- form(host)
      counts <- vapply(list("none", "jacobi", "ichol", "ilu", icholgpu(a), ilugpu(host)), function(preconditioner) {
        out <- solver(a, b, preconditioner = preconditioner)
        expect_lt(relative_residual(host, out$x, b), 1.01e-8)
        out$iterations
      }, 1)
      expect_true(counts[[1]] > counts[[2]] && all(counts[[2]] > 2 * counts[3:6]), info = toString(counts))
    }
  }
  for (bad in list("lu", host, icholgpu(diag(2)), list(L = 1), NULL)) {
    expect_error(cggpu(host, b, preconditioner = bad), "'preconditioner' must be")
  }
})

test_that("a failure is an error that carries an iterate", {
  set.seed(5)
  host <- grid_matrix(10)
  b <- rnorm(100)
  for (solver in solvers) {
    error <- failure(solver(creategpu(host), b, maxit = 3))
    expect_match(conditionMessage(error), "did not converge.*after 3 iterations")
    expect_equal(error$residuals[[error$best + 1]], relative_residual(host, error$x, b))
    # The recurrences reach this tolerance, but the true residual cannot.
    expect_s3_class(failure(solver(host, b, tol = 1e-19, maxit = 300)), "cudamatrix_error")
    for (form in forms) expect_s3_class(failure(solver(form(random_sparse(3, 3, 0)), 1:3)), "cudamatrix_error")
    expect_s3_class(failure(solver(matrix(1, 2, 2), 1:2, maxit = 200)), "cudamatrix_error")
    expect_error(solver(host, b[-1]), "one element for each row")
    expect_error(solver(host, b, x0 = b * NA), "missing values in 'x0'")
    expect_error(solver(host[, -1], b), "square")
    expect_error(solver(host, b, tol = -1), "'tol'")
  }
  swap <- matrix(c(0, 1, 1, 0), 2)
  expect_match(conditionMessage(failure(cggpu(swap, c(1, 0)))), "broke down.*positive definite")
  expect_match(conditionMessage(failure(bicgstabgpu(swap, c(1, 0)))), "broke down")
  expect_equal(gmresgpu(swap, c(1, 0))$x, c(0, 1))
  expect_match(conditionMessage(failure(jacobigpu(host, b, omega = 3))), "diverged")
  error <- failure(jacobigpu(swap, 1:2, x0 = 3:4))
  expect_match(conditionMessage(error), "zero in row 1")
  expect_identical(error$x, c(3, 4))
})

test_that("the default tolerance gives way to rounding, and one that is given does not", {
  host <- grid_matrix(48)
  b <- rep(1, nrow(host))
  exact <- as.vector(Matrix::solve(host, b))
  for (solver in solvers[-1]) {
    for (store in storages) {
      system <- lapply(list(store(host), b), creategpu, type = "single")
      out <- do.call(solver, system)
      expect_lt(out$iterations, 600)
      expect_equal(gathergpu(out$x), exact, tolerance = 2e-5)
      error <- failure(do.call(solver, c(system, tol = 1e-7)))
      expect_match(conditionMessage(error), "stagnated.*'tol' is 1e-07")
      expect_lt(error$iterations, 1500)
    }
  }
  # A huge solution of a singular system leaves a residual that rounding could explain.
  for (solver in solvers) {
    expect_s3_class(failure(solver(matrix(1, 2, 2), 1:2)), "cudamatrix_not_converged")
  }
})

test_that("a hopeless run stops early, says why, and keeps its best iterate", {
  set.seed(1)
  host <- grid_matrix(10)
  b <- rnorm(100)
  rotation <- Matrix::Diagonal(100)[c(2:100, 1), ]
  runs <- list(
    diverged = failure(jacobigpu(host, b, omega = 1.1)), stagnated = failure(jacobigpu(host, b, tol = 1e-19)),
    stagnated = failure(gmresgpu(rotation, c(1, numeric(99)), restart = 5))
  )
  for (k in seq_along(runs)) {
    expect_match(conditionMessage(runs[[k]]), names(runs)[[k]])
    expect_lt(runs[[k]]$iterations, 5000)
  }
  expect_equal(relative_residual(host, runs$diverged$x, b), min(runs$diverged$residuals))
  expect_lt(min(runs$diverged$residuals), 1)
  wild <- random_sparse(200, 200, 0.05)
  error <- failure(bicgstabgpu(wild, rep(1, 200)))
  expect_lt(error$iterations, 10000)
  expect_lte(relative_residual(wild, error$x, rep(1, 200)), 1)
})

test_that("a residual that rises for a long time and then falls is waited for", {
  n <- 40
  weights <- 10^seq(0, 3, length.out = n + 1)
  a <- bandedgpu(list(-weights[2:n], weights[-1] + weights[-(n + 1)], -weights[2:n]), -1:1)
  out <- jacobigpu(a, c(1, numeric(n - 1)), tol = 1e-6, maxit = 1e5)
  expect_lt(relative_residual(gathergpu(a), out$x, c(1, numeric(n - 1))), 1.01e-6)
})

test_that("the ichol preconditioner exists for every positive definite matrix", {
  # Kershaw (1978)
  a <- rbind(c(3, -2, 0, 2), c(-2, 3, -2, 0), c(0, -2, 3, -2), c(2, 0, -2, 3))
  expect_error(icholgpu(a), "row 4.*preconditioner = ")
  for (type in names(precisions)) {
    system <- lapply(list(a, 1:4), creategpu, type = type)
    out <- cggpu(system[[1]], system[[2]], preconditioner = "ichol")
    expect_equal(gathergpu(out$x), solve(a, 1:4), tolerance = 1e-4)
  }
  expect_error(cggpu(diag(c(1, -1)), 1:2, preconditioner = "ichol"), "not positive definite")
})

test_that("a run can be interrupted, and leaks nothing", {
  skip_if_racecheck()
  a <- bandedgpu(list(-1, rep(2, 1e5), -1), -1:1)
  b <- onesgpu(1e5)
  factors <- ilugpu(bandedgpu(list(rep(1, 1e5)), 0))
  before <- live_bytes()
  for (solver in list(jacobigpu, function(...) gmresgpu(..., preconditioner = factors))) {
    expect_error(within_seconds(0.5, solver(a, b, tol = 0, maxit = 1e7)), "time limit")
  }
  expect_identical(live_bytes(), before)
})

test_that("progress shows once a run has lasted", {
  progress <- cudamatrix:::progress_meter("step", enabled = TRUE, delay = 0)
  expect_message(progress("5"), "step 5")
  expect_silent(progress("6"))
  expect_message(progress(NULL), "^\n$")
  expect_silent(cudamatrix:::progress_meter("step", enabled = TRUE)("5"))
})

test_that("a result prints and plots", {
  out <- cggpu(diag(2), 1:2)
  expect_output(print(out), "2 equations by conjugate gradients.* 0 after 1 iterations")
  pdf(NULL)
  on.exit(dev.off())
  expect_silent(plot(out, main = "exact"))
  expect_true(par("ylog"))
})
