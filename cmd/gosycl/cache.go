package main

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gosycl/gosycl/cache"
)

func cacheCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "cache",
		Short: "Show, prune or clear the program cache on disk",
		Long: "Show, prune or clear the program cache on disk, which is in GOSYCL_CACHE_DIR or else in the user's cache folder.\n" +
			"Only the cache's own files are removed, and programs may use it meanwhile.",
		Args: cobra.NoArgs,
		RunE: showCache,
	}
	root.PersistentFlags().Bool("json", false, "print JSON")
	prune := &cobra.Command{
		Use:   "prune",
		Short: "Remove abandoned files, and the least recently used entries beyond a size",
		Args:  cobra.NoArgs,
		RunE:  pruneCache,
	}
	prune.Flags().String("max-size", humanize.IBytes(cache.DefaultDiskBytes), "the `size` to keep, such as 200MiB")
	root.AddCommand(
		&cobra.Command{Use: "show", Short: "Show the folder and what it holds", Args: cobra.NoArgs, RunE: showCache},
		prune,
		&cobra.Command{Use: "clear", Short: "Remove every entry", Args: cobra.NoArgs, RunE: clearCache},
	)
	return root
}

func showCache(cmd *cobra.Command, _ []string) error {
	usage, err := cache.NewDisk(cache.DiskConfig{}).Usage(cmd.Context())
	if err != nil {
		return err
	}
	return printCacheResult(cmd, usage, fmt.Sprintf("Folder:  %s\nEntries: %d\nSize:    %s of %s",
		usage.Dir, usage.Entries, humanize.IBytes(uint64(usage.Bytes)), humanize.IBytes(uint64(usage.MaxBytes))))
}

func pruneCache(cmd *cobra.Command, _ []string) error {
	text := cmd.Flag("max-size").Value.String()
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return fmt.Errorf("--max-size %q is not a size such as 200MiB", text)
	}
	removed, err := cache.NewDisk(cache.DiskConfig{}).Prune(cmd.Context(), int64(min(size, math.MaxInt64)))
	if err != nil {
		return err
	}
	return printRemoved(cmd, removed)
}

func clearCache(cmd *cobra.Command, _ []string) error {
	removed, err := cache.NewDisk(cache.DiskConfig{}).Clear(cmd.Context())
	if err != nil {
		return err
	}
	return printRemoved(cmd, removed)
}

func printRemoved(cmd *cobra.Command, removed cache.Removed) error {
	return printCacheResult(cmd, removed, fmt.Sprintf("Files removed: %d (%s)", removed.Files, humanize.IBytes(uint64(removed.Bytes))))
}

func printCacheResult[T cache.Usage | cache.Removed](cmd *cobra.Command, result T, text string) error {
	if cmd.Flag("json").Value.String() == "true" {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), text)
	return err
}
