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
  expect_like_base(function(x) list(I(x)[2:3], I(x)[[2]]), c(1, 2, 4))
})

test_that("a class after ours runs its own method, and is kept", {
  registerS3method("Ops", "halving", function(e1, e2) unclass(NextMethod()) / 2)
  subclass <- function(x, name) structure(x, class = c(oldClass(x), name))
  expect_like_base(function(x) subclass(x, "halving") + 1, c(1, 2), implicit = "allow")
  expect_like_base(function(x) exp(subclass(x, "plain")), diag(2), implicit = "allow")
  expect_like_base(function(x) subclass(x, "plain"), diag(2))
})

test_that("a complex result does not keep our class", {
  for (f in list(fft, mvfft)) expect_identical(f(creategpu(diag(2))), f(diag(2)))
})
