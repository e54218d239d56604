# Runs bench/peers.py for each peer, in several processes. They compile their kernels side by side, and then take
# turns on the card.

peer_names <- c("cupy", "torch", "jax")

peer_code <- function(code, peer) as.character(if (peer %in% names(code)) code[[peer]] else code[[1]])

# Lines of tab-separated fields; see read_groups() there.
peer_orders <- function(groups, inputs, seed, peer) {
  unlist(lapply(groups, function(trials) {
    first <- trials[[1]]
    extents <- unlist(draw_extents(seed, first$size, first$shape))
    own <- inputs_of(first, inputs)
    calls <- vapply(trials, function(trial) peer_code(trial$peer, peer), "")
    pace <- vapply(trials, function(trial) paste(calls_at_a_time(trial), as.integer(trial$queued), sep = "\t"), "")
    c(
      paste("group", first$type, patience_with(first), sep = "\t"),
      sprintf("extent\t%s\t%.0f", names(extents), extents),
      sprintf("input\t%s\t%s", names(own), vapply(own, `[[`, "", "peer")),
      sprintf("trial\t%s\t%s\t%s", names(trials), calls, pace)[!is.na(calls)]
    )
  }))
}

# It writes one file once it is `ready`, and another for its `times`.
start_process <- function(groups, peer, inputs, seed) {
  files <- as.list(stats::setNames(tempfile(c("orders", "ready", "times")), c("orders", "ready", "times")))
  writeLines(peer_orders(groups, inputs, seed, peer), files$orders)
  command <- paste("python3 bench/peers.py", peer, paste(shQuote(files), collapse = " "))
  c(files, list(peer = peer, turn = pipe(command, "w")))
}

# PyTorch compiles nothing. JAX keeps all the memory that it has used, so few of its processes get large inputs.
share_of <- function(trials, peer) {
  first <- trials[[1]]
  is_double <- first$type == "double"
  switch(peer, cupy = format(is_double), torch = "all", jax = paste(is_double, first$size == "small"))
}

start_peers <- function(groups, inputs, seed, peers) {
  start <- function(peer) {
    lapply(unname(split(groups, vapply(groups, share_of, "", peer))), start_process, peer, inputs, seed)
  }
  do.call(c, lapply(peers, start))
}

await_peers <- function(processes, seconds = 300) {
  deadline <- Sys.time() + seconds
  while (!all(file.exists(vapply(processes, `[[`, "", "ready"))) && Sys.time() < deadline) Sys.sleep(0.2)
}

# One peer's milliseconds for each label. A process takes its turn when it gets a line, and close() waits for it.
peer_times <- function(peer, processes, labels) {
  lines <- lapply(Filter(function(process) process$peer == peer, processes), function(process) {
    # A process that has failed reads nothing.
    try(cat("go\n", file = process$turn), silent = TRUE)
    close(process$turn)
    if (file.exists(process$times)) readLines(process$times)
  })
  fields <- strsplit(as.character(unlist(lines)), "\t")
  as.numeric(vapply(fields, `[[`, "", 2))[match(labels, vapply(fields, `[[`, "", 1))]
}
