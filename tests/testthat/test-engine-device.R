test_that("the device describes itself", {
  expect_true(gpubackend() %in% c("cuda", "cpu"))
  asked <- Sys.getenv("CUDAMATRIX_BACKEND")
  if (asked %in% c("cuda", "cpu")) expect_identical(gpubackend(), asked)
  expect_output(devices <- gpuquery(), "Device 1: .*in use.*Memory +[0-9.]+ GiB")
  expect_gt(devices[[1]]$memory, 2^28)
  expect_identical(gpudevice(1), gpudevice())
  for (bad in list(0, length(devices) + 1, NA, "1", 1.5)) {
    expect_error(gpudevice(bad), "device number", class = "cudamatrix_error")
  }
})

test_that("no card is opened before one is chosen or used", {
  held <- in_new_process({
    library(cudamatrix)
    capture.output(gpuquery(), gpudevice())
    before <- gpustats()$bytes_held
    gpudevice(1)
    c(before, gpustats()$bytes_held)
  })
  expect_identical(held, c(0, 2^26))
})

test_that("transfers use no more threads than the process has cores", {
  skip_if(gpubackend() == "cpu", "only the GPU's transfers use threads")
  started <- in_new_process({
    library(cudamatrix)
    parallel::mcaffinity(parallel::mcaffinity()[[1]])
    gathergpu(creategpu(runif(1e6)))
    before <- length(dir("/proc/self/task"))
    gathergpu(creategpu(runif(2e7)))
    length(dir("/proc/self/task")) - before
  })
  expect_identical(started, 0L)
})

test_that("gpusync computes its arguments, also inside lists", {
  x <- onesgpu(100)
  pending <- list(x + 1, list(other = x * 3, "text"))
  expect_equal(cost_of(gpusync(pending, 5))$bytes_allocated, 1600)
  expect_equal(cost_of(gpusync(pending))$fused_passes, 0)
  expect_null(gpusync())
})

test_that("without a GPU, auto falls back with one message and cuda is an error", {
  without_gpu <- function(backend) {
    in_new_process(env = c("CUDA_VISIBLE_DEVICES=-1", paste0("CUDAMATRIX_BACKEND=", backend)), {
      library(cudamatrix)
      said <- capture.output(type = "message", {
        value <- tryCatch(list(sum(creategpu(1:4)), gpubackend()), error = identity)
      })
      list(value = value, said = said)
    })
  }
  auto <- without_gpu("auto")
  expect_identical(auto$value, list(10, "cpu"))
  expect_length(auto$said, 1)
  expect_match(auto$said, "using the CPU: .*CUDA")
  expect_length(without_gpu("cpu")$said, 0)
  expect_s3_class(without_gpu("cuda")$value, "cudamatrix_device_error")
  expect_match(conditionMessage(without_gpu("opencl")$value), "CUDAMATRIX_BACKEND must be")
})

test_that("invalid options are reported by name", {
  x <- onesgpu(3)
  for (name in paste0("cudamatrix.", c("memory_limit", "threads", "implicit"))) {
    with_options(setNames(list("many"), name), expect_error(fft(x + 1), name, class = "cudamatrix_error"))
  }
})

test_that("a fork before first use works, and a later one works or says what to do", {
  out <- in_new_process({
    library(cudamatrix)
    work <- function(i) tryCatch(sum(creategpu(1:4) * i), cudamatrix_device_error = conditionMessage)
    early <- parallel::mclapply(1:2, work, mc.cores = 2)
    x <- creategpu(1:1000)
    garbage <- creategpu(1:1000)
    late <- parallel::mclapply(1:2, mc.cores = 2, function(i) {
      garbage <<- NULL
      gc()
      list(work(i), tryCatch(stats::cor(x, 1:1000), error = conditionMessage))
    })
    list(early = early, late = late, parent = c(sum(x), sum(garbage)), backend = gpubackend())
  })
  expect_identical(out$early, list(10, 20))
  expect_identical(out$parent, c(500500, 500500))
  if (out$backend == "cuda") {
    expect_match(unlist(out$late), "fork.*makeCluster")
  } else {
    expect_equal(out$late, list(list(10, 1), list(20, 1)))
  }
})
