# The engine's work on ordinary matrices that may not fit on the device.

# The bytes that arrays could still get, up to `wanted`.
device_room <- function(wanted) .Call(C_room, wanted)

device_capacity <- function() .Call(C_capacity)

collect_young_garbage <- function() .Call(C_collect)

upload_rows <- function(x, first, count) .Call(C_upload_rows, x, first, count)

# These take and return ordinary matrices, and tell the function `report` how far they are.
tiled_add <- function(x, y, shape, type, report) .Call(C_host_add, x, y, shape, type, report)

tiled_transpose <- function(x, type, report) .Call(C_host_transpose, x, type, report)

tiled_product <- function(x, y, trans_x, trans_y, type, report) {
  .Call(C_host_product, x, y, trans_x, trans_y, type, report)
}
