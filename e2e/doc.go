// Package e2e tests the built program from outside, as its users meet it.
// The checks that take minutes have the build tag "slow", and a make target each.
package e2e
