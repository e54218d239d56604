descendants_of <- function(x) {
  renamed <- x
  colnames(renamed) <- c("p", "q")
  list(
    unclass(x), t(t(x)), t(x), renamed, structure(x, note = 1), x + 0, creategpu(x), x[, 1:2], c(x),
    `dim<-`(x, NULL), replace(x, 1, x[1]), x[], drop(x), as.matrix(x), pmin(x), scalegpu(x, 1)
  )
}

sorted_values <- function(arrays) lapply(arrays, function(x) sort(as.vector(x)))

test_that("writing or freeing an array changes its aliases, and nothing made from it", {
  histories <- list(
    identity,
    # R may discard its wrapper at the end of an assignment like this one.
    function(x) {
      x <- creategpu(x)
      attr(x, "note") <- 1
      x
    },
    function(x) unserialize(serialize(x, NULL)),
    function(x) {
      stats::cor(x)
      x
    }
  )
  for (n in c(10, 1000)) {
    for (history in histories) {
      original <- as.double(seq_len(n))
      x <- history(creategpu(original, ncol = 2))
      alias <- x
      made <- descendants_of(x)
      scalgpu(x, 2)
      expect_identical(as.vector(alias), 2 * original)
      later <- descendants_of(x)
      freegpu(x)
      expect_error(sum(alias), "freed", class = "cudamatrix_error")
      expect_identical(unique(sorted_values(made)), list(original))
      expect_identical(unique(sorted_values(later)), list(2 * original))
    }
  }
})

test_that("every use of a freed array is an error", {
  x <- eyegpu(3)
  freegpu(x)
  uses <- list(gathergpu, print, t, solve, cor, function(x) x + 1, function(x) x %*% x, scalgpu, function(x) x[1])
  for (use in uses) expect_error(use(x), "freed", class = "cudamatrix_error")
  expect_null(freegpu(x))
  expect_error(freegpu(1:3), "device array", class = "cudamatrix_error")
})

test_that("host reads follow device writes, and device reads follow host writes", {
  x <- creategpu(c(1, 2, 3))
  read <- function(x) vapply(1:3, function(i) .subset2(x, i), 0)
  expect_identical(read(x), c(1, 2, 3))
  scalgpu(x, 2)
  expect_identical(read(x), c(2, 4, 6))
  plain <- unclass(x)
  plain[2] <- 0
  class(plain) <- class(x)
  expect_identical(c(sum(plain), sum(x)), c(8, 12))
})

test_that("a plain vector that carries the class is trusted for its data", {
  x <- creategpu(matrix(c(4, 1, 1, 3), 2))
  stray <- base::drop(x[, 1, drop = FALSE])
  expect_identical(gathergpu(stray * 2), c(8, 2))
  plain <- c(1, 2)
  class(plain) <- class(x)
  expect_identical(gathergpu(x %*% plain), matrix(c(6, 7)))
  expect_error(scalgpu(plain, 2), "creategpu", class = "cudamatrix_error")
  spectrum <- stats::fft(creategpu(c(1, 2)))
  expect_false(isgpu(spectrum))
  expect_identical(head(spectrum, 1), fft(c(1, 2))[1])
  expect_identical(spectrum * 2, fft(c(1, 2)) * 2)
  expect_identical(spectrum[2], fft(c(1, 2))[2])
  expect_output(print(spectrum), "3\\+0i")
})

holds_handle <- function(result, x) {
  parts <- c(if (is.list(result)) unclass(result), attributes(result))
  cudamatrix:::is_same_object(result, x) || any(vapply(parts, holds_handle, NA, x))
}

test_that("no generic of base R returns or keeps the caller's handle", {
  registered <- lapply(c("stats", "utils"), function(package) getNamespaceInfo(package, "S3methods")[, 1])
  generics <- unique(c(.S3_methods_table[, "generic"], .S3PrimitiveGenerics, unlist(registered), "unlist", "diag<-"))
  # print() gives its argument back by design, and the others wait for a user.
  generics <- Filter(exists, setdiff(generics, c("print", "edit", "prompt", "upgrade")))
  pdf(NULL)
  on.exit(dev.off())
  keeps_handle <- function(generic, host, more) {
    x <- creategpu(host)
    capture.output(result <- suppressMessages(outcome(generic, c(list(x), more))))
    !inherits(result, "error") && holds_handle(result, x)
  }
  for (host in list(c(3, 1, 2), numeric(), diag(2), matrix(0, 0, 0))) {
    for (more in list(list(), list(NULL), list(3), list(numeric()))) {
      expect_identical(Filter(function(generic) keeps_handle(generic, host, more), generics), character())
    }
  }
  x <- creategpu(c(a = 1, b = 2))
  y <- na.omit(x)
  freegpu(x)
  expect_identical(gathergpu(y), c(a = 1, b = 2))
  for (f in list(na.omit, na.exclude, na.fail, na.contiguous, as.array, unlist, function(x) `length<-`(x, 2))) {
    for (host in list(c(a = 1, b = 2), c(1, 2, NA))) expect_like_base(f, host, implicit = "allow")
  }
})

test_that("only the functions that write in place return a handle that they were given", {
  inputs <- call_inputs()
  for (call in Filter(Negate(writes_in_place), c(named_calls, base_calls))) {
    result <- eval(call, inputs)
    kept <- vapply(inputs, function(x) inherits(x, "gpuarray") && holds_handle(result, x), NA)
    expect_false(any(kept), info = deparse(call))
  }
})

test_that("numericDeriv sees its own perturbations", {
  for (place in list(creategpu, function(x) unserialize(serialize(creategpu(x), NULL)))) {
    b <- place(1:3)
    expect_equal(c(attr(numericDeriv(quote(sum(b^2)), "b"), "gradient")), c(2, 4, 6), tolerance = 1e-6)
  }
})

test_that("an array that base code has read goes up once more at most", {
  x <- creategpu(runif(1e6))
  expected <- sum(c(0, x))
  expect_lte(cost_of(for (i in 1:5) expect_equal(sum(x), expected))$bytes_uploaded, 8e6)
})
