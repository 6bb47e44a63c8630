\name{diagnose}
\alias{diagnose}
\alias{diagnose.default}
\alias{diagnose.formula}
\alias{diagnose.ranger}
\alias{diagnose.randomForest}
\alias{diagnose.silvics_forest}
\title{Diagnose a random forest}
\description{
Tells whether out-of-bag (OOB) performance can be trusted, where the importance measures disagree,
and why. Each cause is confirmed by an experiment on the data.
}
\usage{
diagnose(x, ...)
\method{diagnose}{formula}(x, data = NULL, ...)
\method{diagnose}{default}(x, y = NULL, ..., test = NULL)
\method{diagnose}{silvics_forest}(x, newdata = NULL, ..., test = newdata)
\method{diagnose}{ranger}(x, data, y = NULL, ...)
\method{diagnose}{randomForest}(x, data, y = NULL, ...)
}
\arguments{
\item{x}{A formula, a data frame or matrix of predictors, or a fitted forest. A ranger or randomForest
fit must have been made with \code{keep.inbag = TRUE}.}
\item{data}{A data frame. For a fitted forest, its training data in the same order.}
\item{y}{The target, or the name of its column in \code{x}. For a fitted forest it is needed only if the
fit does not name its target.}
\item{test, newdata}{A data frame with the target, or a list of predictors and target. The forest is then
scored and measured on these rows.}
\item{...}{The options of \code{\link{silvics_forest}} and \code{\link{silvics_importance}}.}
}
\value{
A list shaped like the JSON of the command line, with \code{standing}, \code{validation},
\code{performance}, \code{importance}, \code{findings} and \code{conclusion}. See \code{\link{silvics_results}} for its methods.
}
\examples{
credit <- read.csv(system.file("extdata", "credit.csv", package = "silvics"))
diagnosis <- diagnose(Status ~ ., credit, threads = 2)
diagnosis
diagnosis$performance$auc$value
}
