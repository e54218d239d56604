test_that("memory returns when an array is freed or collected", {
  start <- live_bytes()
  x <- zerosgpu(1000)
  y <- zerosgpu(500)
  expect_equal(gpustats()$bytes_live - start, 12000)
  freegpu(x)
  expect_equal(gpustats()$bytes_live - start, 4000)
  rm(y)
  expect_equal(live_bytes(), start)
})

test_that("a loop may allocate 100 times the limit, and spends little time collecting", {
  skip_if_instrumented("a sanitizer distorts times")
  # On a busy machine a threaded BLAS stalls, and the product would seem larger than it is.
  out <- in_new_process(env = "OPENBLAS_NUM_THREADS=1", {
    suppressMessages(library(Matrix))
    library(cudamatrix)
    # A collection costs the same on every device, so the product is sized to take 5 ms or more.
    n <- 100
    repeat {
      x <- gpusync(onesgpu(n, n) / n)
      if (min(replicate(10, system.time(gpusync(x %*% x), gcFirst = FALSE)[["elapsed"]])) >= 0.005) break
      n <- round(1.25 * n)
    }
    limit <- 32 * 8 * n^2
    options(cudamatrix.memory_limit = limit)
    invisible(gc())
    before <- gpustats()
    most_live <- 0
    seconds <- system.time({
      for (i in 1:3200) {
        y <- x %*% x
        most_live <- max(most_live, gpustats()$bytes_live)
      }
      gpusync(y)
    })[["elapsed"]]
    c(Map(`-`, gpustats(), before), most_live = most_live, limit = limit, seconds = seconds, mean = mean(y) * n)
  })
  expect_equal(out$mean, 1)
  expect_gte(out$bytes_allocated, 100 * out$limit)
  expect_lte(out$most_live, out$limit)
  expect_lt(out$collection_seconds / out$seconds, 0.1)
})

test_that("one slow collection does not hold up the next", {
  skip_if_instrumented("a sanitizer distorts times")
  out <- in_new_process({
    library(cudamatrix)
    seconds_to_collect <- function() {
      before <- gpustats()
      due <- Sys.time() + 20
      while (gpustats()$collections == before$collections && Sys.time() < due) {
        # Enough garbage to be worth collecting.
        if (gpustats()$bytes_live < before$bytes_live + 6e8) gpusync(onesgpu(4e7)) else freegpu(onesgpu(1))
      }
      gpustats()$collection_seconds - before$collection_seconds
    }
    gc()
    seconds_to_collect()
    suppressMessages(trace("collect_garbage", quote(Sys.sleep(1.5)), print = FALSE, where = asNamespace("cudamatrix")))
    c(slow = seconds_to_collect(), following = seconds_to_collect())
  })
  expect_gt(out[["slow"]], 1.4)
  expect_gt(out[["following"]], 0)
})

test_that("a loop holds no more than four times its live bytes or an eighth of the device", {
  skip_if_instrumented("too slow under a sanitizer")
  out <- in_new_process({
    library(cudamatrix)
    capacity <- .Call(cudamatrix:::C_capacity)
    # Slow collections leave the budget as the only reason to collect.
    suppressMessages(trace("collect_garbage", quote(Sys.sleep(0.01)), print = FALSE, where = asNamespace("cudamatrix")))
    loop <- function(bytes, rounds) {
      gc()
      x <- onesgpu(bytes / 8)
      most <- 0
      for (i in seq_len(rounds)) {
        r <- gpusync(x + i)
        most <- max(most, gpustats()$bytes_held)
      }
      c(share = most / max(4 * 2 * bytes, capacity / 8), last = r[[1]] - rounds)
    }
    rbind(loop(capacity / 50, 40), loop(capacity / 250, 150))
  })
  expect_lte(max(out[, "share"]), 1)
  expect_identical(out[, "last"], c(1, 1))
})

idle_mib <- function() (gpustats()$bytes_held - gpustats()$bytes_live) / 2^20

test_that("gc() gives idle memory back, also from between arrays that are kept", {
  skip_if_instrumented("each block has a slab of its own")
  freegpu(onesgpu(1e8))
  expect_gt(idle_mib(), 700)
  gc()
  expect_lt(idle_mib(), 400)
  for (collect_first in c(FALSE, TRUE)) {
    arrays <- lapply(1:300, function(k) gpusync(onesgpu(3e5 + 1000 * k) * k))
    if (collect_first) gc()
    kept <- seq(7, 300, 10)
    arrays <- arrays[kept]
    gc()
    expect_lt(idle_mib(), 400)
    expect_identical(vapply(arrays, sum, 1), (3e5 + 1000 * kept) * kept)
  }
})

test_that("blocks of any sizes, freed in any order, never overlap", {
  churn <- function(places, lengths) {
    in_new_process(places = places, lengths = lengths, env = "CUDAMATRIX_TEST_EXACT_BLOCKS=", {
      library(cudamatrix)
      arrays <- vector("list", max(places))
      intact <- logical()
      for (step in seq_along(places)) {
        k <- places[[step]]
        if (!is.null(arrays[[k]])) {
          intact <- c(intact, identical(range(arrays[[k]]), c(k, k) + 0))
          freegpu(arrays[[k]])
        }
        arrays[[k]] <- gpusync(rep_len(creategpu(k), lengths[[step]]))
      }
      list(intact = intact, held = gpustats()$bytes_held)
    })
  }
  set.seed(1)
  small <- churn(sample(60, 1500, TRUE), ceiling(10^runif(1500, 0, 5.5)))
  expect_identical(small$intact, rep(TRUE, 1440))
  # The staging buffer and one slab.
  expect_lte(small$held, (64 + 128) * 2^20)
  large <- churn(sample(4, 36, TRUE), rep(sample(c(5e6, 9e6, 1.2e7, 1.8e7), 12, TRUE), each = 3))
  expect_identical(large$intact, rep(TRUE, 32))
})

test_that("a request beyond the limit or the card is an error with the sizes", {
  x <- onesgpu(100, 100)
  with_room(2^20, {
    expect_error(zerosgpu(2^20), "8 MiB.*in use.*memory_limit", class = "cudamatrix_out_of_memory")
    expect_error(onesgpu(400, 1) %*% onesgpu(1, 400), class = "cudamatrix_out_of_memory")
    expect_equal(sum(x %*% x), 1e6)
  })
  expect_error(zerosgpu(2^45), "256 TiB", class = "cudamatrix_out_of_memory")
  expect_error(zerosgpu(2^31 - 1, 2^31 - 1), class = "cudamatrix_out_of_memory")
  with_options(list(cudamatrix.memory_limit = 2^60), {
    expect_error(zerosgpu(2^50), "cannot allocate", class = "cudamatrix_out_of_memory")
  })
  expect_equal(sum(x %*% x), 1e6)
})

test_that("a failed call leaks nothing", {
  singular <- onesgpu(50, 50)
  start <- live_bytes()
  expect_error(solve(singular, rep(1, 50)))
  expect_error(chol(singular))
  with_room(100, expect_error(singular %*% matrix(1, 50, 50), class = "cudamatrix_out_of_memory"))
  expect_equal(live_bytes(), start)
})

test_that("pending sums do not hold on to more than the limit", {
  n <- 1e4
  total <- zerosgpu(n)
  with_room(4 * 8 * n, for (i in 1:20) total <- total + rep(i + 0, n))
  expect_identical(gathergpu(total), rep(210, n))
})

test_that("base code can read a pending result when garbage fills the device", {
  n <- 1e4
  x <- creategpu(seq_len(n))
  pending <- x * 2
  with_room(8 * n, {
    zerosgpu(n)
    expect_equal(stats::cor(pending, seq_len(n)), 1)
  })
})

test_that("a loop's next large block is ready before it is asked for, but one block brings no second", {
  skip_if(nzchar(Sys.getenv("CUDAMATRIX_TEST_EXACT_BLOCKS")), "each block has its own slab")
  spare <- in_new_process({
    idle <- function() with(cudamatrix::gpustats(), bytes_held - bytes_live) / 8e7
    kept <- list(cudamatrix::gpusync(cudamatrix::onesgpu(1e7)))
    first <- idle()
    kept[[2]] <- cudamatrix::gpusync(cudamatrix::onesgpu(1e7))
    c(first, idle())
  })
  expect_lt(spare[[1]], 1)
  expect_equal(spare[[2]] - spare[[1]], 1, tolerance = 0.1)
})
