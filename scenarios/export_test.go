package scenarios

import "io/fs"

func LessonCount() int {
	names, _ := fs.Glob(lessonFiles, "lessons/*.yaml")
	return len(names)
}
