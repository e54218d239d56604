saved_arrays <- function() {
  list(
    double = creategpu(labelled(matrix(c(1.5, NA, NaN, Inf, -2, 0), 2))),
    single = creategpu(c(a = 0.1, b = NA), type = "single"),
    integer = creategpu(array(c(1:7, NA), c(2, 2, 2)), type = "integer"),
    logical = creategpu(c(TRUE, NA, FALSE)),
    pending = creategpu(1:100) * 2
  )
}

test_that("saved arrays open whole in a new process, with or without a GPU", {
  arrays <- saved_arrays()
  file <- tempfile()
  for (version in 2:3) {
    saveRDS(arrays, file, version = version)
    for (env in list(character(), c("CUDA_VISIBLE_DEVICES=", "CUDAMATRIX_BACKEND=auto"))) {
      out <- in_new_process(file = file, env = env, {
        library(cudamatrix)
        arrays <- readRDS(file)
        list(values = lapply(arrays, gathergpu), attributes = lapply(arrays, function(x) attributes(x[])))
      })
      expect_true(identical(out$values, lapply(arrays, gathergpu)))
      expect_identical(out$attributes, lapply(arrays, attributes))
    }
  }
})

test_that("saved arrays open without the package", {
  file <- tempfile()
  saveRDS(saved_arrays(), file)
  out <- in_new_process(list(sum(readRDS(file)$pending), isNamespaceLoaded("cudamatrix")), file = file)
  expect_identical(out, list(10100, FALSE))
})

test_that("a loaded array is uploaded once, and can be written in place", {
  x <- unserialize(serialize(creategpu(1:100, type = "single"), NULL))
  names(x) <- seq_along(x)
  expect_equal(cost_of(for (i in 1:3) sum(x))$bytes_uploaded, 400)
  expect_true(is_single(scalgpu(x, 2)))
  expect_identical(sum(x), 10100)
})

test_that("an array can be written in place however often it is loaded and saved unused", {
  x <- creategpu(1:100)
  for (round in 1:3) x <- unserialize(serialize(x, NULL))
  alias <- x
  scalgpu(x, 2)
  expect_identical(sum(alias), 10100)
})

test_that("a freed array is saved beside the others, and loads as freed", {
  file <- tempfile()
  for (version in 2:3) {
    for (type in c("double", "single", "integer", "logical")) {
      results <- creategpu(1:3) * 2
      scratch <- onesgpu(300, 200, type)
      freegpu(scratch)
      with_options(list(cudamatrix.implicit = "error"), save(scratch, results, file = file, version = version))
      expect_error(fft(scratch), "freed", class = "cudamatrix_error")
      loaded <- mget(load(file))
      expect_identical(gathergpu(loaded$results), c(2, 4, 6))
      for (use in list(sum, gathergpu, creategpu, t, if (version == 3) fft else print)) {
        expect_error(use(loaded$scratch), "freed", class = "cudamatrix_error")
      }
    }
  }
})

test_that("arrays saved in format 1 still open", {
  loaded <- readRDS(test_path("fixtures", "format-1.rds"))
  expect_true(identical(lapply(loaded, gathergpu), lapply(saved_arrays(), gathergpu)))
  expect_true(is_single(loaded$single + 1))
})

saved_sparse <- function() {
  banded <- bandedgpu(list(c(1.5, NA), 3:1, -1), c(-1, 0, 2))
  dimnames(banded) <- list(letters[1:3], NULL)
  list(banded = banded, sparse = sparsegpu(banded), single = creategpu(banded, type = "single"), logical = banded > 1)
}

test_that("sparse and banded matrices open whole, from now and from their first format", {
  use <- function(x) list(class(x), gathergpu(x), attributes(diag(x)), gathergpu(x %*% c(0, 0, 1)))
  file <- tempfile()
  saveRDS(saved_sparse(), file)
  for (path in c(file, normalizePath(test_path("fixtures", "sparse-format-1.rds")))) {
    out <- in_new_process(path = path, use = `environment<-`(use, globalenv()), {
      library(cudamatrix)
      lapply(readRDS(path), use)
    })
    expect_identical(out, lapply(saved_sparse(), use))
  }
})
