# Runs bench/peers.py once for each peer. They prepare their kernels side by side, and then take turns.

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
      paste("group", first$type, sep = "\t"), sprintf("extent\t%s\t%.0f", names(extents), extents),
      sprintf("input\t%s\t%s", names(own), vapply(own, `[[`, "", "peer")),
      sprintf("trial\t%s\t%s\t%s", names(trials), calls, pace)[!is.na(calls)]
    )
  }))
}

# Each has a file that it writes once it is `ready`, and one for its `times`.
start_peers <- function(groups, inputs, seed, peers) {
  lapply(stats::setNames(nm = peers), function(peer) {
    files <- as.list(stats::setNames(tempfile(c("orders", "ready", "times")), c("orders", "ready", "times")))
    writeLines(peer_orders(groups, inputs, seed, peer), files$orders)
    c(files, list(turn = pipe(paste("python3 bench/peers.py", peer, paste(shQuote(files), collapse = " ")), "w")))
  })
}

await_peers <- function(peers, seconds = 300) {
  deadline <- Sys.time() + seconds
  while (!all(file.exists(vapply(peers, `[[`, "", "ready"))) && Sys.time() < deadline) Sys.sleep(0.2)
}

# Milliseconds for each label. A peer takes its turn when its input ends, and close() waits for it.
peer_times <- function(peer, labels) {
  close(peer$turn)
  fields <- strsplit(if (file.exists(peer$times)) readLines(peer$times) else character(), "\t")
  as.numeric(vapply(fields, `[[`, "", 2))[match(labels, vapply(fields, `[[`, "", 1))]
}
