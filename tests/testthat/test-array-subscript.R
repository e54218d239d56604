vector_subscripts <- list(
  1, 2:3, 0:2, 3:1, 2:20, -3L, -6, c(3L, 1L, 3L), c(3, 1, 1), 0, c(0, 2), -1, c(-1, 0, -9),
  9, c(2, 14), NA, NA_integer_, c(1, NA), 2.9, -0.5, Inf,
  c(-1, 1), c(-1, NA), TRUE, FALSE, c(TRUE, FALSE), c(TRUE, NA, FALSE), rep(c(FALSE, TRUE), 8), c(TRUE, logical(14)),
  integer(), logical(), NULL, "e2", c("e3", "zz", "zz", "e3"), c("", NA), factor(c("b", "a")), list(1),
  cbind(1:2, c(3, 1)), cbind(c(1, 0, NA), 2), cbind(3, 1), cbind(-1, 1), cbind("a2", "b1"), cbind("a2", "zz"),
  cbind(c(2L, 1L, 2L), 3L), cbind(1L, 4L), cbind(c(2, 2), 1, 2), matrix(c(TRUE, FALSE, NA), 2, 3),
  cbind(c(1L, 0L, NA), 2L), cbind(-1L, 2L), cbind(3L, 1L), cbind(2:1, 1L, 1:2), cbind(c(3L, 1L)), cbind(2.9, 1.5)
)
indexed_samples <- shaped_samples[
  c("empty", "named", "six", "integers", "logicals", "labelled_matrix", "cube", "annotated")
]
indexed_samples$line <- array(c(1, 2, 3), 3, list(k = c("e1", "e2", "e3")))

margin_subscripts <- list(
  1, 2:1, 2:3, c(2L, 2L), c(2, 2), 0, -1, -2, NA, c(1, NA), TRUE, c(FALSE, TRUE), logical(5), 4, "a2", "b1", NULL
)

test_that("a single subscript picks what base R picks", {
  for (x in indexed_samples) {
    for (i in vector_subscripts) {
      expect_like_base(function(x, i) x[i], x, i, on = list(1, 1:2))
      expect_like_base(function(x, i) x[[i]], x, i, on = list(1, 1:2))
    }
    expect_like_base(function(x) x[], x)
  }
})

test_that("a single subscript replaces what base R replaces", {
  for (x in indexed_samples) {
    for (i in vector_subscripts) {
      for (value in list(7L, c(0.5, NA), numeric())) {
        expect_like_base(function(x, i, value) `[<-`(x, i, value = value), x, i, value, on = list(1, 1:3))
      }
      expect_like_base(function(x, i) `[[<-`(x, i, value = 2.5), x, i, on = list(1))
    }
    expect_like_base(function(x) `[<-`(x, , value = 1:3), x)
  }
})

test_that("matrix subscripts agree with base R", {
  for (x in shaped_samples[c("labelled_matrix", "tall", "no_rows", "named")]) {
    for (i in margin_subscripts) {
      expect_like_base(function(x, i) x[i, ], x, i, on = list(1, 1:2))
      expect_like_base(function(x, i) x[, i, drop = FALSE], x, i, on = list(1, 1:2))
      expect_like_base(function(x, i) `[<-`(x, i, , value = 1:2), x, i, on = list(1, 1:2))
      for (j in margin_subscripts) {
        expect_like_base(function(x, i, j) x[i, j], x, i, j, on = list(1, 1:3))
        expect_like_base(function(x, i, j) `[<-`(x, i, j, value = -0.5), x, i, j, on = list(1, 1:3))
      }
    }
    expect_like_base(function(x) x[[2, 1]], x)
    expect_like_base(function(x) `[[<-`(x, 2, 1, value = 9L), x)
  }
  pass_on <- function(x, i, j) x[i, j]
  expect_like_base(function(x) pass_on(x, , 2), shaped_samples$tall)
})

random_subscript <- function(extent) {
  switch(sample(6, 1),
    sample(0:extent, sample(0:(2 * extent), 1), TRUE),
    -sample(extent, sample(extent, 1), TRUE),
    runif(extent) < 0.6,
    sample(extent, 1):sample(extent, 1),
    sample(c(NA, seq_len(extent)), 3, TRUE),
    seq_len(extent)
  )
}

test_that("random subscripts agree with base R", {
  set.seed(1)
  for (trial in 1:300) {
    extents <- sample(c(1:6, 40), sample(4, 1), TRUE)
    x <- if (length(extents) == 1) rnorm(extents) else array(rnorm(prod(extents)), extents)
    if (trial %% 2 == 0) x <- labelled(x)
    subscripts <- lapply(extents, random_subscript)
    drop <- trial %% 3 > 0
    count <- length(do.call(`[`, c(list(x), subscripts)))
    value <- if (trial %% 5 == 0) 1L else rnorm(count)
    on <- list(on = list(1, seq_len(length(extents) + 1)))
    do.call(expect_like_base, c(function(x, ...) x[..., drop = drop], list(x), subscripts, on))
    do.call(expect_like_base, c(function(x, ...) `[<-`(x, ..., value = value), list(x), subscripts, on))
  }
})

test_that("long host subscripts agree with base R", {
  set.seed(2)
  x <- rnorm(2e5)
  for (i in list(-1, -c(5, 2e5), c(TRUE, NA, FALSE), x > 0, sample(2e5, 1e5, TRUE), c(-1, 2))) {
    expect_like_base(function(x, i) x[i], x, i, on = list(1, 1:2))
    expect_like_base(function(x, i) replace(x, i, seq_along(x[i])), x, i, on = list(1, 1:2))
  }
})

test_that("one element is an ordinary value, and more stay on the device", {
  x <- creategpu(labelled(diag(3)))
  expect_identical(list(x[5], x[2, 2], x[["a1", "b1"]]), list(1, 1, 1))
  expect_true(isgpu(x[1:2]) && isgpu(x[1, ]) && isgpu(x[1, 1, drop = FALSE]))
  expect_error(x[4, 1], "subscript out of bounds", class = "cudamatrix_error")
})

test_that("which agrees with base R", {
  for (x in shaped_samples) {
    expect_like_base(function(x) which(x > 1), x)
    expect_like_base(function(x) which(x > 1, arr.ind = TRUE), x)
    expect_like_base(function(x) which(x > 1, TRUE, useNames = FALSE), x)
  }
  expect_like_base(which, 1:3)
})

test_that("assignment leaves every earlier version alone", {
  set.seed(3)
  for (n in c(10, 1e4)) {
    host <- list(rnorm(n))
    device <- list(creategpu(host[[1]]))
    for (step in 1:150) {
      from <- if (runif(1) < 0.8) length(host) else sample(length(host), 1)
      i <- if (step %% 2 == 0) sample(n, 3, TRUE) else 1:3 + sample(n - 3, 1)
      host[[step + 1]] <- replace(host[[from]], i, host[[from]][rev(i)] + 1)
      device[[step + 1]] <- replace(device[[from]], i, device[[from]][rev(i)] + 1)
    }
    scalgpu(device[[151]], 0)
    for (k in sample(150)) {
      expect_identical(if (k %% 2 == 0) gathergpu(device[[k]]) else unclass(device[[k]])[seq_len(n)], host[[k]])
    }
  }
  expect_like_base(function(x) replace(x, x, x), c(2:2000, 1))
  expect_like_base(function(x) replace(x, 2:2000, x[1:1999]), rnorm(2000))
})

test_that("filling a matrix column by column does not copy it each time", {
  x <- zerosgpu(1000, 200)
  column <- onesgpu(1000)
  cost <- cost_of(for (j in 2:200) x[, j] <- x[, j - 1] + column * x[1, 1] + 1)
  expect_identical(gathergpu(x), matrix(0:199 + 0, 1000, 200, byrow = TRUE))
  expect_lt(cost$bytes_allocated, 5 * 8 * length(x))
})

test_that("a replacement function takes its last argument for the value", {
  expect_like_base(function(x) `[<-`(x, , 2, 7), diag(2))
  expect_like_base(function(x) `[<-`(x, 7), diag(2))
  expect_like_base(function(x) `[[<-`(x, 3, 7), diag(2))
  expect_like_matrix(function(x) `[<-`(x, 1, , 7), as_general(diag(2)), dense_reference = TRUE)
})

test_that("appending leaves every earlier version alone", {
  set.seed(4)
  host <- list(as.double(1:5000))
  device <- list(creategpu(host[[1]]))
  for (step in 1:200) {
    from <- if (runif(1) < 0.9) length(host) else sample(length(host), 1)
    i <- length(host[[from]]) + sample(list(1, 1:3, 4, -2:1, -7, c(2, -1)), 1)[[1]]
    host[[step + 1]] <- replace(host[[from]], i, step + seq_along(i))
    device[[step + 1]] <- replace(device[[from]], i, step + seq_along(i))
  }
  for (k in sample(201)) expect_identical(gathergpu(device[[k]]), host[[k]])
})

test_that("a loop of appends copies in proportion to its length", {
  bytes_for <- function(count) {
    x <- creategpu(numeric())
    cost <- cost_of(for (i in seq_len(count)) x[i] <- i)
    expect_identical(gathergpu(x), as.double(seq_len(count)))
    cost$bytes_allocated
  }
  expect_lt(bytes_for(20000), 12 * bytes_for(2000))
})

test_that("a run of short copies, each reading what the last ones wrote, keeps its order", {
  shuffle <- function(x) {
    set.seed(5)
    for (step in 1:200) {
      i <- sample(min(dim(x)), 2)
      x[i[[1]], ] <- rev(x[i[[2]], ])
      x[, i[[2]]] <- c(x[2:nrow(x), i[[1]]], step)
      x[, i[[1]]] <- x[, i[[2]]]
    }
    x
  }
  for (shape in list(c(40, 33), c(2048, 9), c(2049, 9), c(7, 1500))) {
    expect_like_base(shuffle, random_matrix(shape[[1]], shape[[2]]), tolerance = 0)
  }
})

test_that("a long sequence as a subscript is neither read nor uploaded", {
  x <- gpusync(runifgpu(1e6, seed = 1))
  cost <- cost_of(parts <- list(x[2:1e6], x[-1], x[-1e6]))
  expect_identical(c(cost$bytes_uploaded, cost$waits, cost$fused_passes), c(0, 0, 3))
  expect_identical(gathergpu(parts), lapply(c(-1, -1, -1e6), function(i) as.vector(x)[i]))
  changed <- 1:3
  changed[2] <- 1L
  expect_identical(gathergpu(x[changed]), as.vector(x)[c(1, 1, 3)])
})
