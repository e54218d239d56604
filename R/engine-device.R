#' The device
#'
#' `gpubackend()` names the back end in use, `gpuquery()` prints the devices that it can see, and
#' `gpudevice()` tells or changes which of them is in use. A process opens a card at its first
#' computation, or at `gpubackend()`. So call `gpudevice(i)` before those, and no other card is touched.
#'
#' Work on the GPU is queued, and element-wise work waits until its values are needed. So to time a
#' computation, pass its result to `gpusync()`, which computes its arguments and then waits until
#' the device is idle.
#'
#' @param i A device number, from 1. The device can change only while it holds no array.
#' @param ... Objects to compute. Device arrays inside lists are found too.
#' @return `gpubackend()` returns `"cuda"` or `"cpu"`, and `gpudevice()` the device's number.
#'   `gpuquery()` returns a list with an element for each device, and `gpusync()` its first
#'   argument, both invisibly.
#' @seealso [gpustats()], and [cudamatrix-package] for the settings.
#' @examples
#' gpubackend()
#' gpuquery()
#' x <- onesgpu(200, 200)
#' system.time(gpusync(x %*% x))
#' @export
gpubackend <- function() .Call(C_backend)

#' @rdname gpubackend
#' @export
gpuquery <- function() {
  found <- .Call(C_devices)
  devices <- found$devices
  cat("Back end: ", found$backend, "\nDevices: ", length(devices), "\n", sep = "")
  for (k in seq_along(devices)) {
    cat("\nDevice ", k, ": ", devices[[k]]$name, if (k == gpudevice()) " (in use)", "\n", sep = "")
    facts <- device_facts(devices[[k]])
    cat(paste0("  ", format(names(facts)), "  ", facts, "\n"), sep = "")
  }
  invisible(devices)
}

list_devices <- function() .Call(C_devices)$devices

device_facts <- function(device) {
  memory <- c("Memory" = sprintf("%.1f GiB", device$memory / 2^30))
  if (device$multiprocessors == 0) {
    return(memory)
  }
  c(
    memory,
    "Compute capability" = paste(device$capability, collapse = "."),
    "Multiprocessors" = device$multiprocessors,
    "Clock" = paste(device$clock_khz / 1000, "MHz"),
    "Warp size" = device$warp_size,
    "Shared memory per block" = paste(device$shared_memory / 1024, "KiB"),
    "Threads per block" = device$block_threads,
    "Largest block" = paste(device$block_limits, collapse = " x "),
    "Largest grid" = paste(device$grid_limits, collapse = " x ")
  )
}

#' @rdname gpubackend
#' @export
gpudevice <- function(i = NULL) {
  if (is.null(i)) {
    return(.Call(C_use_device, NULL))
  }
  count <- length(list_devices())
  if (!is_number(i) || !i %in% seq_len(count)) abort("'i' must be a device number from 1 to ", count)
  invisible(.Call(C_use_device, i))
}

#' @rdname gpubackend
#' @export
gpusync <- function(...) {
  .Call(C_synchronize, list(...))
  invisible(if (...length() > 0) ..1)
}

# As after gc(), but without the time of a full collection.
give_back_idle_memory <- function() {
  gc(full = FALSE)
  invisible(.Call(C_give_back))
}

# Waits for the kernels that are being compiled in the background.
finish_compiling <- function() invisible(.Call(C_finish_compiling))

#' Counters of memory, transfers and work
#'
#' Both back ends keep these, from the start of the R process. Take differences to measure a piece
#' of code.
#'
#' @return A list of numbers:
#' \describe{
#'   \item{`bytes_live`, `bytes_peak`}{Device memory held by arrays now, and at most. It includes
#'     arrays that await garbage collection.}
#'   \item{`bytes_held`}{Device memory that the package has taken from the driver: that of arrays, and
#'     what it keeps for the next ones. CUDA and its libraries take some hundreds of MiB besides.}
#'   \item{`bytes_allocated`}{All device memory ever given to arrays.}
#'   \item{`bytes_uploaded`, `bytes_downloaded`}{Data moved to and from the device.}
#'   \item{`implicit_downloads`}{Arrays downloaded by functions that have no device method.}
#'   \item{`fused_passes`}{Passes over data made by element-wise work and reductions.}
#'   \item{`compiled_passes`}{Those that ran on the GPU as a kernel compiled for their expression.}
#'   \item{`waits`}{Times that R has waited for the device, to read a result or in [gpusync()].}
#'   \item{`fallbacks`}{Times that a fast algorithm failed its own check, and a robust one took
#'     over.}
#'   \item{`collections`, `collection_seconds`}{Garbage collections that the package has run to
#'     find device memory, and the time that they took.}
#' }
#' @examples
#' x <- creategpu(rnorm(1000))
#' before <- gpustats()
#' sum((x - 1)^2)
#' gpustats()$fused_passes - before$fused_passes
#' @export
gpustats <- function() .Call(C_counters)
