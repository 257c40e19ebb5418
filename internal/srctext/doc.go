// Package srctext turns source text, as users save it, into what every compiler accepts.
package srctext
