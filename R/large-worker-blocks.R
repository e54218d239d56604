# Rows that are held on the workers of a cluster.

#' @rdname gpucluster
#' @export
blocksgpu <- function(cl, name) {
  check_cluster(cl)
  if (!is.character(name) || length(name) != 1 || is.na(name) || !nzchar(name)) abort("'name' must be one string")
  structure(list(cluster = cl, name = name), class = "gpublocks")
}

#' @export
print.gpublocks <- function(x, ...) {
  cat("Row blocks '", x$name, "' on ", length(x$cluster), " workers\n", sep = "")
  invisible(x)
}

is_blocks <- function(x) inherits(x, "gpublocks")

# Has each worker call prepare(variables, ...) and keep the result: a list with its `data` for a block
# source, the `layout` that all must share, and `facts` to report. Then calls fit(source, layout, facts).
with_worker_blocks <- function(references, prepare, fit, ...) {
  references <- without_null(references)
  cl <- references$x$cluster
  for (name in names(references)) {
    if (!is_blocks(references[[name]]) || !identical(references[[name]]$cluster, cl)) {
      abort("as 'x' is held on workers, '", name, "' must be too, on the same cluster: use blocksgpu()")
    }
  }
  on.exit(tryCatch(ask_workers(cl, drop_blocks), cudamatrix_error = identity))
  parts <- ask_workers(cl, hold_blocks, lapply(references, `[[`, "name"), prepare, ...)
  filled <- which(lengths(parts) > 0)
  if (length(filled) == 0) abort("0 (non-NA) cases")
  layout <- parts[[filled[[1]]]]$layout
  for (k in filled) {
    differing <- names(layout)[!mapply(identical, layout, parts[[k]]$layout)]
    if (length(differing) > 0) abort("workers ", filled[[1]], " and ", k, " differ in the ", differing[[1]])
  }
  source <- function(f, ...) Reduce(merge_summaries, ask_workers(cl, summarise_held, f, ...))
  fit(source, layout, lapply(parts[filled], `[[`, "facts"))
}

hold_blocks <- function(names, prepare, ...) {
  drop_blocks()
  variables <- lapply(names, function(name) {
    if (!exists(name, globalenv(), inherits = FALSE)) abort("there is no variable '", name, "'")
    get(name, globalenv())
  })
  x <- variables$x <- check_operand(variables$x, "x")
  if (NROW(x) == 0 && NROW(variables$y) == 0) {
    return(NULL)
  }
  if (NCOL(x) == 0 || length(dim(x)) > 2) abort("'x' must be a matrix with at least one column, not ", shape_text(x))
  if (!is.matrix(x)) x <- variables$x <- as.matrix(x)
  part <- prepare(variables, ...)
  height <- block_height(nrow(x), ncol(x) + NCOL(part$data$y))
  # What fits goes up once, and not in every pass.
  if (height == nrow(x)) part$data <- lapply(without_null(part$data), real_operand)
  messaging$held <- c(part, height = height)
  columns <- list("number of columns of 'x'" = ncol(x), "column names of 'x'" = colnames(x))
  list(layout = c(columns, part$layout), facts = part$facts)
}

summarise_held <- function(f, ...) {
  if (!is.null(messaging$held)) block_source(messaging$held$data, messaging$held$height)(f, ...)
}

drop_blocks <- function() {
  messaging$held <- NULL
}
