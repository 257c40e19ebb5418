// Package includes finds the files that a build depends on, for the caches.
//
// OpenCL drivers do not say what they read, so [Track] scans the source. [TrackReported] is for a compiler that
// does, and adds the places where a new file would change the result. Both err on the safe side: they take every
// branch of a conditional and every folder of the search path, and where they cannot tell, the files are
// unknown and the build is not cached.
package includes
