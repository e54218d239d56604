rcuda_signatures <- c(
  "creategpu(input, nrow = NULL, ncol = NULL)", "gathergpu(input)", "subsetgpu(input, index)", "gpuquery()",
  paste0(c("amax", "amin", "asum", "nrm2", "sqrt", "exp", "log", "gamma", "pnorm"), "gpu(input)"),
  paste0(c("dot", "add", "subtract", "multiply", "divide", "beta", "copy"), "gpu(x, y)"),
  paste0(c("sum", "mean", "var"), "gpu(x)"),
  "scalegpu(input, alpha)", paste0(c("vectincre", "power"), "gpu(input, alpha = 1)"),
  "dnormgpu(input, mean = 0, sd = 1)", paste0(c("dgamma", "dbeta"), "gpu(input, k = 1, theta = 1)"),
  "axpygpu(x, y, alpha = 1)", "scalgpu(x, alpha = 1)", "mvgpu(X, y)", "mmgpu(X, Y)", "tgpu(X)", "inversegpu(X)",
  "gemvgpu(trans = 1, alpha = 1, A, x, beta = 0, y)", "gbmvgpu(trans = 1, kl, ku, alpha = 1, A, x, beta = 0, y)",
  "symvgpu(fillmode = 1, alpha = 1, A, x, beta = 0, y)", "sbmvgpu(fillmode = 1, k, alpha = 1, A, x, beta = 0, y)",
  paste0(c("trmv", "trsv"), "gpu(fillmode = 1, trans = 1, diagmode = 1, A, x)"),
  paste0(c("tbmv", "tbsv"), "gpu(fillmode = 1, trans = 1, diagmode = 1, k, A, x)"),
  "gergpu(alpha = 1, x, y, A)", "syrgpu(fillmode = 1, alpha = 1, x, A)", "syr2gpu(fillmode = 1, alpha = 1, x, y, A)",
  paste0(c("gemm", "geam"), "gpu(transa = 1, transb = 1, alpha = 1, A, B, beta = 0, C)"),
  "dgmmgpu(sidemode = 1, A, x, C)", "symmgpu(sidemode = 1, fillmode = 1, alpha = 1, A, B, beta = 0, C)",
  "trmmgpu(sidemode = 1, fillmode = 1, trans = 1, diagmode = 1, alpha = 1, A, B, C)",
  "trsmgpu(sidemode = 1, fillmode = 1, trans = 1, diagmode = 1, alpha = 1, A, B)",
  "syrkgpu(fillmode = 1, trans = 1, alpha = 1, A, beta = 0, C)",
  "syr2kgpu(fillmode = 1, trans = 1, alpha = 1, A, B, beta = 0, C)",
  "runifgpu(n, seed = NULL)", paste0(c("rnorm", "rlognorm"), "gpu(n, mean = 0, sd = 1, seed = NULL)"),
  "rpoisgpu(n, lambda = 1, seed = NULL)", "rgammagpu(n, k = 1, theta = 1, seed = NULL)",
  "rbetagpu(n, alpha = 1, beta = 1, seed = NULL)", "rdirichletgpu(n, alpha, seed = NULL)"
)

test_that("RCUDA's 61 functions keep their argument names, order and defaults", {
  expect_length(rcuda_signatures, 61)
  for (signature in rcuda_signatures) {
    name <- sub("\\(.*", "", signature)
    expected <- as.list(formals(eval(str2lang(paste(sub(name, "function", signature), "NULL")))))
    actual <- as.list(formals(getExportedValue("cudamatrix", name)))
    expect_identical(actual[seq_along(expected)], expected, info = name)
  }
})

test_that("each function is its base R twin, wherever its operands are", {
  set.seed(1)
  x <- as_single(matrix(runif(6), 2))
  y <- as_single(matrix(runif(6), 2))
  twins <- alist(
    addgpu(x, y), x + y, subtractgpu(x, y), x - y, multiplygpu(x, y), x * y, dividegpu(x, y), x / y,
    betagpu(x, y), beta(x, y), scalegpu(x, 3), 3 * x, vectincregpu(x), x + 1, powergpu(x, 0.3), x^0.3,
    sqrtgpu(x), sqrt(x), expgpu(x), exp(x), loggpu(x), log(x), gammagpu(x), gamma(x),
    dnormgpu(x, y, 2), dnorm(x, y, 2), pnormgpu(x), pnorm(x), dgammagpu(x, 200, 0.003), dgamma(x, 200, scale = 0.003),
    dbetagpu(2 * x, 2, 3), dbeta(2 * x, 2, 3), subsetgpu(x, c(6, 1.9, 6)), x[c(6, 1, 6)], subsetgpu(x, 2), x[2],
    mvgpu(x, y[1, , drop = FALSE]), drop(x %*% y[1, ]), mmgpu(x, t(y)), x %*% t(y), tgpu(x), t(x),
    inversegpu(x[, 1:2]), solve(x[, 1:2])
  )
  for (k in seq(1, length(twins), 2)) {
    expected <- eval(twins[[k + 1]])
    expect_equal(eval(twins[[k]]), expected, tolerance = 1e-12, info = deparse(twins[[k]]))
    for (type in c("double", "single")) {
      out <- eval(twins[[k]], list(x = creategpu(x, type = type), y = creategpu(y, type = type)))
      expect_true(isgpu(out) && is_single(out) == (type == "single"), info = deparse(twins[[k]]))
      expect_equal(gathergpu(out), expected, tolerance = if (type == "double") 1e-12 else 1e-5)
    }
  }
  device <- creategpu(x)
  expect_equal(list(sumgpu(device), meangpu(device), vargpu(device)), list(sum(x), mean(x), var(c(x))))
})

test_that("shapes, integers and edge cases follow RCUDA's rules", {
  expect_identical(dim(addgpu(onesgpu(6), onesgpu(2, 3))), c(2L, 3L))
  expect_identical(dim(addgpu(onesgpu(3, 2), onesgpu(2, 3))), c(3L, 2L))
  expect_null(dim(betagpu(onesgpu(6), onesgpu(2, 3))))
  expect_identical(multiplygpu(46341L, 46341L), 46341^2)
  expect_identical(c(sumgpu(zerosgpu(0)), vargpu(onesgpu(1)), sumgpu(c(TRUE, TRUE))), c(0, NA, 2))
  expect_equal(betagpu(c(-0.5, 300), c(2, 300)), c(-4, beta(300, 300)))
  expect_identical(dnormgpu(0, sd = -1), NaN)
})

test_that("bad operands are refused", {
  x <- onesgpu(4)
  for (index in list(0, -1, 5, NA, c(1, NA), TRUE, "a")) {
    expect_error(subsetgpu(x, index), "'index'", class = "cudamatrix_error")
  }
  expect_error(addgpu(x, 1:2), "same number of elements", class = "cudamatrix_error")
  expect_error(dnormgpu(x, 1:2), "length 1 or 4", class = "cudamatrix_error")
  expect_error(mvgpu(eyegpu(3), x), "non-conformable", class = "cudamatrix_error")
  expect_error(inversegpu(creategpu(1:9, 3)), "singular", class = "cudamatrix_error")
  expect_error(sqrtgpu("a"), "'input'.*character", class = "cudamatrix_error")
})
