// Package samples holds example jobs, and the tests that translate them and run the result on Hive.
package samples
