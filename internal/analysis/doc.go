// Package analysis holds no code. Each of its sub-packages reads a graph and returns data, which package render prints.
package analysis
