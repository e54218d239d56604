test_that("functions with no method give base R's result", {
  set.seed(1)
  x <- random_matrix(40, 3)
  y <- rnorm(40)
  uses <- list(
    function(x, y) coef(lm(y ~ x)),
    function(x, y) summary(lm(y ~ x))$r.squared,
    function(x, y) coef(glm(y > 0 ~ x, binomial)),
    function(x, y) hist(y, plot = FALSE)$counts,
    function(x, y) base::apply(x, 1, function(row) row[[2]] / row[[3]]),
    function(x, y) apply(x, 2, mad),
    function(x, y) stats::quantile(y, 0.3),
    function(x, y) kmeans(x, x[1:2, ])$cluster,
    function(x, y) cor(x, y, method = "spearman"),
    function(x, y) svd(x)$d,
    function(x, y) qr.solve(x, y),
    function(x, y) scale(x),
    function(x, y) t.test(y)$p.value,
    function(x, y) as.vector(diff(ts(y))),
    function(x, y) as.vector(table(y > 0)),
    function(x, y) unclass(summary(y)),
    function(x, y) data.frame(x, y)$y,
    function(x, y) format(x),
    function(x, y) unique(round(y)),
    function(x, y) base::order(y),
    function(x, y) base::pmax(y, 0),
    function(x, y) base::ifelse(y > 0, y, 0),
    function(x, y) sapply(y, identity),
    function(x, y) if (sum(y) > 0 && (y > -9)[1:2][1]) 1 else 2,
    function(x, y) (1:40)[y > 0],
    function(x, y) {
      host <- base::matrix(0, 40, 2)
      host[, 2] <- y
      host
    }
  )
  for (use in uses) expect_like_base(use, x, y, implicit = "allow", tolerance = 1e-10, info = deparse(body(use)))
  expect_true(all.equal(creategpu(x), x))
  pdf(NULL)
  on.exit(dev.off())
  expect_identical(barplot(creategpu(1:3)), barplot(1:3))
})

test_that("implicit downloads are counted, and can warn or fail", {
  x <- creategpu(c(1, 2, 4))
  expect_equal(cost_of(for (i in 1:2) fft(x))$implicit_downloads, 1)
  with_options(list(cudamatrix.implicit = "warn"), expect_warning(fft(x + 1), "implicit download"))
  with_options(list(cudamatrix.implicit = "error"), {
    expect_error(fft(x + 1), "implicit download.*3 elements", class = "cudamatrix_error")
    expect_error(qr(eyegpu(2), LAPACK = TRUE), "implicit download")
    expect_identical(list(as.vector(x + 1), as.integer(x + 1)), list(c(2, 3, 5), c(2L, 3L, 5L)))
  })
})

test_that("conversions return ordinary vectors", {
  for (x in shaped_samples) {
    for (f in list(as.vector, as.numeric, as.integer, as.logical, as.list)) {
      expect_identical(f(to_device(x)), f(x))
    }
  }
  expect_identical(c(eyegpu(2)[, c(1, 1, 2)]$m, eyegpu(2)[, c(1, 1, 2)]$n, onesgpu(3)$n), c(2L, 3L, 1L))
})

test_that("operands of other classes get their own methods", {
  x <- c(1, 2)
  expect_like_base(function(x) x * 1i, x, implicit = "allow")
  expect_like_base(function(x) x == "1", x, implicit = "allow")
  expect_like_base(function(x) c(x, "a"), x, implicit = "allow")
  expect_like_base(function(x) replace(x, 1, "a"), x, implicit = "allow")
  expect_like_base(function(x) cbind(x, data.frame(b = 3:4)), x, implicit = "allow")
  expect_like_base(function(x) I(x) + 1, x, implicit = "allow")
})

test_that("an operator beside a class with operators of its own is right, or on R 4.2 names the remedy", {
  others <- list(
    "==" = factor(c(10, 20)), "+" = as.Date("2020-01-01"), "*" = as.difftime(1:2, units = "days"), "-" = ts(1:2),
    "/" = data.frame(a = 1:2), "<" = as.POSIXct("1970-01-01", "UTC")
  )
  for (name in names(others)) {
    for (f in list(function(x) get(name)(others[[name]], x), function(x) get(name)(x, others[[name]]))) {
      if (getRversion() >= "4.3.0") {
        expect_identical(f(creategpu(c(10, 20))), f(c(10, 20)), info = name)
        next
      }
      for (x in list(creategpu(c(10, 20)), creategpu(numeric()), sparsegpu(diag(2)))) {
        expect_error(f(x), "gathergpu", class = "cudamatrix_error")
      }
    }
  }
  expect_error(creategpu(diag(2)) + creategpu(diag(3)), "non-conformable")
  expect_false(identical(getS3method("Ops", "gpuarray"), sd))
})

test_that("a class in front of ours runs its own method once, and is kept", {
  registerS3method("Ops", "doubling", function(e1, e2) unclass(NextMethod()) * 2)
  subclass <- function(x, name) structure(x, class = c(name, oldClass(x)))
  expect_like_base(function(x) subclass(x, "doubling") + 1, c(1, 2), implicit = "allow")
  expect_like_base(function(x) 1 - subclass(x, "doubling"), c(1, 2), implicit = "allow")
  expect_like_base(function(x) exp(subclass(x, "plain")), c(1, 2), implicit = "allow")
  expect_like_base(function(x) replace(I(x), 1, 0), c(1, 2), implicit = "allow")
})

test_that("attaching the package changes nothing for ordinary objects, in any order", {
  probe <- quote({
    m <- matrix(c(4, 1, 1, 3), 2, dimnames = list(c("a", "b"), NULL))
    s <- Matrix::sparseMatrix(1:2, 2:1, x = c(2, 5))
    v <- c(x = 3, y = NA, z = 1)
    plain <- list(
      m %*% m, crossprod(m), tcrossprod(m, m), solve(m), solve(m, 1:2), chol(m), backsolve(m, 1:2),
      forwardsolve(m, 1:2), diag(m), diag(2), diag(1, 2, 3), matrix(1:6, ncol = 2), matrix(),
      drop(m[, 1, drop = FALSE]),
      which(v > 1), rowSums(m), colMeans(mtcars), norm(m), norm(m, "2"), apply(m, 1, "sum"),
      sweep(m, 2, 1:2), outer(1:2, 1:2, "+"), 1:2 %o% 1:2, kronecker(m, m), order(v), rank(v),
      order(c("b", "a"), decreasing = TRUE), pmin(v, 2, na.rm = TRUE), pmax(Sys.Date() - Sys.Date(), 1),
      var(m), var(v, na.rm = TRUE), sd(1:3), ifelse(TRUE, 1, stop()), atan2(1, 2), max.col(m, "first"),
      diag(nrow = 2), dgamma(1:2, 2, scale = 3), pgamma(1, 2, 3), pt(1, 2, ncp = 1), qnorm(0.2, log.p = FALSE),
      local({
        own <- function(x, y = 1) x + y
        list(apply(m, 1, "own"), outer(1:2, 1:2, "own"), sweep(m, 1, 1:2, "own"))
      }),
      cor(m), cov(trees, method = "spearman"), cov2cor(m), mahalanobis(1:2, 0:1, m), c(dist(m)), kmeans(m, 1),
      which.max(v), MASS::ginv(m), coef(MASS::rlm(mpg ~ wt, mtcars))
    )
    sparse <- list(
      s %*% m, m %*% s, crossprod(s), solve(s), diag(s), rowSums(s), which(s > 0), kronecker(s, m), drop(s),
      norm(s)
    )
    c(plain, lapply(sparse, as.matrix))
  })
  attach_and_probe <- function(packages) {
    in_new_process(packages = packages, probe = probe, {
      for (package in packages) library(package, character.only = TRUE)
      eval(probe)
    })
  }
  expected <- attach_and_probe(c("Matrix", "MASS"))
  expect_identical(attach_and_probe(c("cudamatrix", "Matrix", "MASS")), expected)
  expect_identical(attach_and_probe(c("MASS", "Matrix", "cudamatrix")), expected)
})

test_that("device arrays work beside Matrix, in either attach order", {
  for (packages in list(c("cudamatrix", "Matrix"), c("Matrix", "cudamatrix"))) {
    out <- in_new_process(packages = packages, {
      for (package in packages) library(package, character.only = TRUE)
      m <- matrix(c(4, 1, 1, 3), 2)
      own <- function(x, v) {
        list(
          x %*% v, crossprod(x), tcrossprod(v, x), t(x), solve(x), solve(m, v), chol(x), diag(x), rowSums(x),
          drop(x %*% v), which(x > 1), kronecker(x, x), mean(x), norm(x, "F"), norm(x), isSymmetric(x),
          diff(v), head(x, 1)
        )
      }
      mixed <- function(x, v) {
        others <- list(sparseMatrix(1:2, 2:1, x = c(2, 5)), Matrix(m + 1:4), Diagonal(2))
        unlist(recursive = FALSE, lapply(others, function(s) {
          list(
            s %*% x, x %*% s, s %*% v, v %*% s, crossprod(s, x), tcrossprod(x, s), s + x, x * s, s * v, s > x,
            solve(s, v), solve(s, x), solve(x, s), kronecker(s, x), cbind(s, v), rbind(x, s)
          )
        }))
      }
      options(cudamatrix.implicit = "error")
      device <- lapply(own(creategpu(m), creategpu(1:2)), gathergpu)
      options(cudamatrix.implicit = "allow")
      device <- c(device, mixed(creategpu(m), creategpu(1:2)))
      dense <- function(results) lapply(results, function(x) unname(as.matrix(x)))
      list(device = dense(device), host = dense(c(own(m, 1:2 + 0), mixed(m, 1:2 + 0))))
    })
    expect_equal(out$device, out$host)
  }
})
