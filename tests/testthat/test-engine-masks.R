masked_rows <- cudamatrix:::table_rows(cudamatrix:::is_masked)

# What the user finds at the prompt, which under R CMD check is not what the tests do.
at_prompt <- function(code, ...) eval(substitute(code), list(...), globalenv())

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

test_that("a mask has the arguments of its function, and evaluates them in the same order", {
  order_of_evaluation <- function(f, row) {
    seen <- character()
    note <- function(name) {
      seen <<- c(seen, name)
      if (name == "qr") qr(diag(2)) else if (name == "MARGIN") 1 else diag(2)
    }
    device <- setdiff(vapply(row$device, as.character, ""), c("...", "scale"))
    names <- c(device, intersect("MARGIN", names(row$formals)))
    outcome(f, sapply(names, function(name) as.call(list(note, name))))
    intersect(seen, device)
  }
  for (row in Filter(function(row) !is.primitive(cudamatrix:::home_function(row)), masked_rows)) {
    original <- cudamatrix:::home_function(row)
    mask <- get(row$name, globalenv())
    if (isS4(mask)) next
    expected <- if (row$name == "max.col") cudamatrix:::with_dots(original) else original
    expect_identical(formals(mask), formals(expected), info = row$name)
    expected <- order_of_evaluation(original, row)
    expect_identical(head(order_of_evaluation(mask, row), length(expected)), expected, info = row$name)
  }
})

test_that("a mask adds no frame, and keeps the class of a condition", {
  expect_identical(at_prompt(attr(dist(1:3, "max"), "call")), quote(dist(x = 1:3, method = "max")))
  expect_identical(at_prompt(attr(dist(x, "max"), "call"), x = creategpu(1:3)), quote(dist(x = x, method = "max")))
  expect_identical(at_prompt(attr(dist(x, "bin"), "call"), x = creategpu(1:3)), quote(dist(x = x, method = "bin")))
  expect_identical(at_prompt(conditionCall(tryCatch(matrix(1, -1), error = identity))), quote(matrix(1, -1)))
  expect_identical(at_prompt(conditionCall(tryCatch(qnorm(2), warning = identity))), quote(qnorm(2)))
  expect_identical(attr(cudamatrix::dist(1:3), "call"), quote(cudamatrix::dist(x = 1:3)))
  mine <- errorCondition("mine", class = "mine")
  expect_identical(at_prompt(tryCatch(matrix(stop(mine)), mine = function(e) "caught"), mine = mine), "caught")
  expect_error(svd(solve(zerosgpu(2, 2))), class = "cudamatrix_error")
})

test_that("code that rearranges a function's arguments works", {
  for (start in list(list(shape = 1, rate = 1), list(rate = 1, shape = 1))) {
    fit <- function(density) suppressWarnings(MASS::fitdistr(c(1, 2, 4), density, start))
    expect_identical(fit(at_prompt(dgamma)), fit(stats::dgamma))
    expect_identical(fit(cudamatrix::dgamma), fit(stats::dgamma))
  }
})

test_that("a function given by name is found where the caller is", {
  for (get_mask in list(function(name) get(name, globalenv()), function(name) getExportedValue("cudamatrix", name))) {
    expect_like_base(function(x) {
      own <- function(x, y = 1) x + 2 * y
      `/` <- function(x, y) x - y
      apply <- get_mask("apply")
      sweep <- get_mask("sweep")
      outer <- get_mask("outer")
      list(apply(x, 1, "own"), sweep(x, 1, 1:2, "own"), sweep(x, 2, 1:2, "/"), outer(x, 1:2, "own"))
    }, diag(2), implicit = "allow")
  }
})

test_that("a mask runs in a process that lacks the package, and does not load it", {
  out <- in_new_process(masks = at_prompt(list(dnorm, order, identical)), {
    list(masks[[1]](0), masks[[2]](2:1), masks[[3]](list(1), list(1)), isNamespaceLoaded("cudamatrix"))
  })
  expect_identical(out, list(stats::dnorm(0), 2:1, TRUE, FALSE))
})

test_that("a function that another package has masked stays in force, and unloading leaves nothing", {
  out <- in_new_process({
    attach(list(dist = function(x, y) "theirs"), name = "other")
    hooks <- function() length(getHook(packageEvent("Matrix", "onLoad")))
    said <- capture.output(library(cudamatrix), type = "message")
    out <- list(dist(1, 2), said, hooks())
    unloadNamespace("cudamatrix")
    c(out, hooks(), identical(matrix, base::matrix))
  })
  expect_identical(out, list("theirs", character(), 1L, 0L, TRUE))
})

test_that("other packages' code reaches the S3 methods of a function that is also masked", {
  a <- creategpu(diag(2))
  with_options(list(cudamatrix.implicit = "error"), {
    for (system in list(a, qr(a), lugpu(a), sparsegpu(a))) expect_true(isgpu(base::solve(system, 1:2)))
  })
})

test_that("all.equal works in either order, and at the prompt so do identical and is.vector", {
  for (x in shaped_samples) {
    for (y in list(x, x + 1L)) {
      expect_identical(base::all.equal(y, to_device(x)), all.equal(y, x))
      expect_identical(base::all.equal(list(y), list(to_device(x))), all.equal(list(y), list(x)))
      expect_like_base(function(x, y) at_prompt(identical(x, y), x = x, y = y), x, y, on = either_side,
                       implicit = "allow")
      expect_identical(at_prompt(identical(list(y), list(x)), x = to_device(x), y = y), identical(x, y))
    }
    for (mode in c("any", "numeric", "integer", "logical", "list")) {
      expect_like_base(function(x) at_prompt(is.vector(x, mode), x = x, mode = mode), x)
    }
  }
})
