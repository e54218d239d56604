# Errors and messages.

abort <- function(..., class = NULL, fields = list()) {
  condition <- c(list(message = paste0(...), call = users_call()), fields)
  stop(structure(condition, class = c(class, "cudamatrix_error", "error", "condition")))
}

# The call by which the user's code entered the package, or NULL.
users_call <- function() {
  parents <- sys.parents()
  entry <- 0
  frame <- sys.nframe()
  while (frame > 0) {
    home <- topenv(environment(sys.function(frame)))
    ours <- identical(home, topenv())
    if (!ours && !isBaseNamespace(home)) break
    # R gives a frame that C code has called itself as its parent.
    called_by_c <- parents[[frame]] >= frame
    if (ours && !called_by_c) entry <- if (is_implementation_call(sys.call(frame))) parents[[frame]] else frame
    frame <- if (called_by_c) frame - 1 else parents[[frame]]
  }
  if (entry > 0) presentable_call(sys.call(entry), sys.frame(entry)$.Generic)
}

is_implementation_call <- function(call) is.call(call[[1]]) && identical(call[[1]][[1]], quote(`:::`))

# R puts values in some calls, and printing those would download them.
presentable_call <- function(call, generic) {
  parts <- lapply(call, function(part) if (is.language(part) || is_short(part)) part else quote(`<value>`))
  as.call(replace(parts, 1, list(if (is.null(generic)) parts[[1]] else as.name(generic))))
}

is_short <- function(x) is.null(x) || is.atomic(x) && !is.object(x) && length(x) <= 1

# The C code calls abort(), and the functions from here to check_implicit_download().
abort_out_of_memory <- function(message) abort(message, class = "cudamatrix_out_of_memory")

abort_device_error <- function(message) abort(message, class = "cudamatrix_device_error")

announce_cpu_backend <- function(reason) message("cudamatrix is using the CPU: ", reason)

collect_garbage <- function(full) gc(verbose = FALSE, full = full)

# Whether the C code that calls this is save() or its kin, writing version 2 of R's format.
is_saving_without_hooks <- function(unused, above = 1) {
  frame <- sys.nframe() - above
  is_running(frame, list(save, saveRDS, serialize)) && isTRUE(sys.frame(frame)$version == 2)
}

check_implicit_download <- function(length) {
  policy <- getOption("cudamatrix.implicit", "allow")
  if (identical(policy, "allow") || is_saving_without_hooks(above = 2)) {
    return()
  }
  message <- paste0(
    "implicit download of a device array of ", count_text(length),
    " elements, by a call that has no device method; gathergpu() makes it explicit"
  )
  if (identical(policy, "warn")) {
    warning(message, call. = FALSE)
  } else if (identical(policy, "error")) {
    abort(message)
  } else {
    abort("option cudamatrix.implicit must be \"allow\", \"warn\" or \"error\"")
  }
}

count_text <- function(n) format(n, scientific = FALSE, trim = TRUE)

shape_text <- function(x) {
  if (is.null(dim(x))) paste("length", count_text(length(x))) else paste(dim(x), collapse = " x ")
}

kind_text <- function(x) if (is.object(x) && !inherits(x, "gpuarray")) class(x)[[1]] else typeof(x)

# Whether the frame of this number belongs to one of the functions.
is_running <- function(frame, functions) frame > 0 && any(vapply(functions, identical, NA, sys.function(frame)))
