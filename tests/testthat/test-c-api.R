client_library <- tempfile()

client_package <- "client"

client <- function(name, ...) .Call(name, ..., PACKAGE = client_package)

on_buffers <- function(operation, m, n, k, a, b = a, type = "double") {
  operation <- match(operation, c("add", "transpose", "multiply", "tcrossprod", "in place"))
  client("on_buffers", operation, match(type, c("integer", "single", "double")), as.integer(c(m, n, k)), a, b)
}

test_that("a client package builds against the header", {
  dir.create(client_library)
  source <- tempfile()
  dir.create(source)
  file.copy(test_path("fixtures", "client"), source, recursive = TRUE)
  nvcc <- if (gpubackend() == "cuda") normalizePath(Sys.which("nvcc")) else ""
  # An outer make's job server does not reach this far.
  settings <- c(R_TESTS = "", MAKEFLAGS = "", CLIENT_NVCC = nvcc, R_LIBS = paste(.libPaths(), collapse = ":"))
  log <- system2(
    file.path(R.home("bin"), "R"), c("CMD INSTALL -l", shQuote(c(client_library, file.path(source, "client")))),
    env = paste0(names(settings), "=", shQuote(settings)), stdout = TRUE, stderr = TRUE
  )
  if (!is.null(attr(log, "status"))) stop(paste(log, collapse = "\n"))
  expect_true(isNamespace(loadNamespace(client_package, c(client_library, .libPaths()))))
})

test_that("a client works on its own buffers, also beyond the memory limit", {
  set.seed(1)
  a <- matrix(sample(-9:9, 120 * 70, TRUE) + 0, 120)
  b <- matrix(sample(-9:9, 70 * 90, TRUE) + 0, 70)
  for (type in c("double", "single")) {
    for (room in c(1e4, 1e8)) {
      with_room(room, {
        expect_identical(on_buffers("add", 120, 70, 0, a, a^2, type), a + a^2)
        expect_identical(on_buffers("transpose", 70, 120, 0, a, type = type), t(a))
        expect_identical(on_buffers("multiply", 120, 90, 70, a, b, type), a %*% b)
        expect_identical(on_buffers("tcrossprod", 120, 90, 70, a, t(b), type), a %*% b)
      })
    }
  }
  expect_identical(on_buffers("multiply", 2, 2, 0, numeric()), matrix(0, 2, 2))
})

test_that("a failure comes back as a status", {
  expect_status <- function(out, status, text) expect_true(out[[1]] == status && grepl(text, out[[2]]), info = out[[2]])
  expect_status(on_buffers("add", -1, 2, 0, 1), 1, "cannot be -1 x 2")
  expect_status(on_buffers("add", 1, 1, 0, numeric()), 1, "null pointer")
  expect_status(on_buffers("add", 1, 1, 0, 1, type = "integer"), 1, "'type'")
  expect_status(on_buffers("in place", 2, 2, 0, 1), 1, "overlaps")
  with_room(1, expect_status(on_buffers("add", 1, 1, 0, 1), 2, "cannot allocate"))
  a <- matrix(1, 2000, 2000)
  with_room(2000, expect_status(within_seconds(0.5, on_buffers("multiply", 2000, 2000, 2000, a)), 4, "time limit"))
})

test_that("a client runs its own kernel on device arrays", {
  device <- if (gpubackend() == "cuda") gpudevice() - 1L else -1L
  expect_identical(client("describe", onesgpu(2, 3, "single")), c(2L, 2L, 3L, device))
  expect_identical(client("describe", onesgpu(5) > 0), c(0L, 5L, 1L, device))
  x <- creategpu(1:1e5, 100)
  expect_identical(gathergpu(client("square", x + 1)), matrix(2:100001, 100)^2)
  earlier <- list(x + 0, t(x), unclass(x))
  client("square_in_place", x)
  expect_identical(c(x[3], sum(earlier[[1]]), sum(earlier[[2]]), sum(earlier[[3]])), c(9, rep(5000050000, 3)))
  expect_equal(cost_of(client("square_in_place", x))$bytes_allocated, 0)
  expect_error(client("square", 1:3), "status 1: .*creategpu")
  freegpu(x)
  expect_error(client("square", x), "status 1: .*freed")
})

test_that("after a fault of the GPU every call says to restart R, which exits cleanly", {
  skip_if(gpubackend() != "cuda", "only a GPU can fail for good")
  skip_if_instrumented("the fault is deliberate")
  messages <- in_new_process(library = client_library, package = client_package, {
    library(cudamatrix)
    loadNamespace(package, c(library, .libPaths()))
    x <- eyegpu(200)
    y <- gpusync(x %*% x)
    .Call("crash_device", x, PACKAGE = package)
    Sys.sleep(0.2)
    calls <- alist(solve(y), sum(y), y + 1, zerosgpu(1), gathergpu(y), fft(y), mmgpu(diag(2), diag(2)), gpusync())
    lapply(calls, function(call) tryCatch(eval(call), cudamatrix_device_error = conditionMessage))
  })
  expect_match(unlist(messages), "R must be restarted")
  expect_length(unlist(messages), 8)
})

test_that("writes through a pointer that C code keeps across calls into R are seen", {
  for (n in c(5, 1e6)) {
    for (history in list(identity, function(x) unserialize(serialize(x, NULL)))) {
      for (type in names(precisions)) {
        x <- history(zerosgpu(n, type = type))
        positions <- as.integer(c(1, n / 2, n, n / 2))
        cost <- cost_of(seen <- client("write_and_call", x, positions, quote(sum(x) + sum(x)), environment()))
        expect_identical(seen, 2 * 0:4)
        expect_lte(cost$bytes_uploaded, 6 * 8 * n)
      }
    }
  }
})
