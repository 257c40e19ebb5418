// Package spirvfix rewrites valid SPIR-V into an equivalent that older compilers survive.
package spirvfix
