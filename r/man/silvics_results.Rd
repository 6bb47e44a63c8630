\name{silvics_results}
\alias{silvics_results}
\alias{silvics_html}
\alias{silvics_json}
\alias{silvics_compare}
\alias{silvics_sweep}
\alias{as.data.frame.silvics_results}
\title{Show, compare and simulate results}
\description{
\code{print} shows the screen, \code{summary} everything, and \code{plot} the importances.
\code{silvics_html} gives the report, which a knitr chunk embeds. \code{silvics_compare} tells whether two
results are comparable and what differs beyond noise. \code{silvics_sweep} simulates how each measure
responds to correlation between two predictors.
}
\usage{
silvics_html(x, file = NULL)
silvics_json(x)
silvics_compare(a, b)
silvics_sweep(..., threads = NULL)
\method{as.data.frame}{silvics_results}(x, row.names = NULL, optional = FALSE, ..., what = NULL)
}
\arguments{
\item{x}{A result.}
\item{file}{Where to write the report.}
\item{a, b}{Results, or their JSON files.}
\item{...}{For the sweep: \code{coefficients}, \code{noise}, \code{correlations}, \code{rows},
\code{datasets}, \code{measure} and the forest's options.}
\item{threads}{By default, every core.}
\item{row.names, optional}{Not used.}
\item{what}{\code{"importance"}, \code{"performance"}, \code{"findings"} or \code{"validation"}.}
}
\value{The report or its file's name, JSON text, a comparison, a sweep, and a data frame.}
\examples{
diagnosis <- diagnose(mpg ~ ., mtcars, threads = 2)
as.data.frame(diagnosis, what = "findings")
silvics_html(diagnosis, tempfile(fileext = ".html"))
silvics_compare(diagnosis, diagnose(mpg ~ ., mtcars, mtry = 1, threads = 2))
plot(silvics_sweep(correlations = c(0, 0.5, 0.9), datasets = 2, trees = 30, threads = 2))
}
