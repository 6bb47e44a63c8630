# R builds from a copy of this folder, so the Rust crates and the example table are copied into it
# first. Outside a clone they are here already.
if (dir.exists("../crates/forest")) {
  unlink("src/engine", recursive = TRUE)
  dir.create("src/engine/crates", recursive = TRUE)
  crates <- file.path("../crates", c("forest", "diagnose", "report", "host"))
  file.copy(crates, "src/engine/crates", recursive = TRUE, copy.date = TRUE)
  unlink(Sys.glob("src/engine/crates/*/tests"), recursive = TRUE)
  manifest <- readLines("../Cargo.toml")
  writeLines(manifest[!startsWith(manifest, "default-members")], "src/engine/Cargo.toml")
  dir.create("inst/extdata", recursive = TRUE, showWarnings = FALSE)
  file.copy(c("../examples/credit.csv", "../examples/README.md"), "inst/extdata", overwrite = TRUE)
}
