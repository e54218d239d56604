# Giving attributes to the results of the engine, which are bare vectors.

# Only for a result of the engine that nothing else refers to yet.
with_attributes <- function(fresh, attributes) .Call(C_set_attributes, fresh, attributes)

relabel <- function(x, attributes) with_attributes(bare(x), attributes)

# For a function whose result equals its argument. If it returned `x` itself, a later in-place write to `x`
# would change the result too.
copy_of <- function(x) relabel(x, attributes(x))

# Those that `x` lacks are NULL.
shape_of <- function(x) {
  dim <- attr(x, "dim", TRUE)
  list(dim = dim, dimnames = attr(x, "dimnames", TRUE), names = if (length(dim) != 1) attr(x, "names", TRUE))
}

all_but_shape <- function(x) {
  all <- attributes(x)
  all[!names(all) %in% c("dim", "dimnames", "names")]
}

extents_of <- function(x) {
  dim <- dim(x)
  if (is.null(dim)) length(x) else dim
}

dimnames_if_any <- function(...) if (!identical(list(...), vector("list", ...length()))) list(...)

names_at <- function(names, positions) if (!is.null(names)) names[host_vector(positions)]

names_or_blanks <- function(x) if (is.null(names(x))) character(length(x)) else names(x)

# The class that the engine gives an array of this type and `dim`.
fitting_class <- function(x) .Call(C_fitting_class, x)

# The classes that the user has put `before` and `after` ours.
foreign_classes <- function(x) {
  classes <- oldClass(x)
  foreign <- .Call(C_are_foreign_classes, classes)
  before <- cumsum(startsWith(classes, "gpu") & !foreign) == 0
  list(before = classes[before], after = classes[foreign & !before])
}
