# Makes the rows of the method table, and functions from them. Each such function hands its own frame to
# cm_r_dispatch(), which examines the arguments and calls the row's implementation.

# Makes a row for each name.
#
# `dense` and `sparse` are the implementations. Each gets the arguments that the user supplied, by name,
# and has its own defaults. If its first argument is `.name`, that is the function's name. It returns
# NULL to leave the call to `host`, which takes the same arguments. With nothing on the device, an exported
# mask calls `ordinary`, which by default is base R's function.
#
# `device` names the arguments that may be on the device, in the order in which base R evaluates them.
# The default is the first. `dense` runs only if those in `operands` are plain numbers, on either side.
# `classes` are those that count as on the device. `like` has the arguments of a primitive that shows none.
#
# `reach` says how a call gets here:
#   "S3"      base R dispatches, from version `since`. Before that the package masks the function.
#   "group"   the same, for a group generic.
#   "mask"    base R does not, so the package exports a function of the same name.
#   "both"    base R dispatches on the first argument, and the mask serves the others.
#   "prompt"  a mask on the search path alone, which neither we nor importing packages see.
rows_for <- function(names, reach, dense = NULL, sparse = NULL, host = on_host, device = NULL, operands = device,
                     home = "base", classes = NULL, like = NULL, since = "4.2.0", ordinary = NULL) {
  implementations <- list(dense = substitute(dense), sparse = substitute(sparse), host = substitute(host))
  implementations$ordinary <- substitute(ordinary)
  if (is.null(classes)) classes <- c("gpuarray", if (!is.null(sparse)) "gpusparse")
  same_operands <- missing(operands)
  sapply(names, simplify = FALSE, function(name) {
    formals <- formals(if (is.null(like)) args(getExportedValue(home, name)) else like)
    on_device <- if (is.null(device)) names(formals)[[1]] else intersect(device, names(formals))
    starts <- lapply(implementations, start_of_call, if (reach == "group") quote(.Generic) else name)
    if (is.null(starts$ordinary)) starts$ordinary <- as.call(list(call("::", as.name(home), as.name(name))))
    c(
      list(arguments = as_symbols(names(formals)), device = as_symbols(on_device), classes = classes),
      list(operands = as_symbols(if (same_operands) on_device else operands)), starts,
      list(name = name, home = home, formals = formals, reach = if (getRversion() < since) "mask" else reach),
      list(since = since)
    )
  })
}

as_symbols <- function(names) as.pairlist(lapply(names, as.name))

# A call of an implementation, to which the dispatcher adds the user's arguments. It names the package
# because a mask's frame does not see our namespace.
start_of_call <- function(implementation, name) {
  if (!is.null(implementation)) {
    takes_name <- names(formals(eval(implementation, topenv())))[[1]] == ".name"
    as.call(c(own_object(implementation), if (takes_name) list(.name = name)))
  }
}

own_object <- function(symbol) call(":::", quote(cudamatrix), symbol)

table_rows <- function(wanted = is.list) Filter(wanted, as.list(method_table, sorted = TRUE))

is_masked <- function(row) is_exported(row) || row$reach == "prompt"

home_function <- function(row) getExportedValue(row$home, row$name)

# `FUN` may name a function that only the caller can see. Where "*" is the default, it is not the same as `*`.
# `refer` makes an expression for one of our objects.
with_resolved_function <- function(formals, dispatch, refer = identity) {
  if (!"FUN" %in% names(formals)) {
    return(dispatch)
  }
  wanted <- quote(!missing(FUN) && !is.function(FUN))
  if (identical(formals$FUN, "*")) wanted <- bquote(.(wanted) && !identical(FUN, "*"))
  # For a string, match.fun() and even get() would take a quarter of a small call's time.
  by_name <- call(".Call", refer(quote(C_find_function)), quote(FUN), quote(parent.frame()))
  found <- bquote(if (is.character(FUN) && length(FUN) == 1) .(by_name) else match.fun(FUN))
  call("{", bquote(if (.(wanted)) FUN <- .(found)), dispatch)
}

# `row` is an expression for the row, in `environment`.
dispatching_function <- function(formals, row, environment, first_attempt = NULL) {
  body <- with_resolved_function(formals, bquote(.External2(C_dispatch, .(row))))
  if (!is.null(first_attempt)) {
    body <- bquote({
      out <- .(first_attempt)
      if (is.null(out)) .(body) else out
    })
  }
  as.function(c(formals, body), environment)
}

# The S3 methods and the exported masks. A row's classes share one method, without which R would use
# neither for an operator between them.
define_methods <- function(namespace) {
  for (row in table_rows()) {
    names <- c(if (is_exported(row)) row$name, if (is_s3(row)) paste0(row$name, ".", s3_classes(row)))
    in_table <- bquote(method_table[[.(row$name)]])
    method <- dispatching_function(row$formals, in_table, namespace, first_attempts[[row$name]])
    for (name in names) assign(name, method, namespace)
  }
}

is_exported <- function(row) row$reach %in% c("mask", "both")

is_s3 <- function(row) row$reach %in% c("S3", "group", "both")

# Looking for a method in vain takes R a microsecond, so the short ways are found at the first class.
s3_classes <- function(row) c(row$classes, if (row$name %in% names(first_attempts)) c("gpumatrix", "gpuvector"))
