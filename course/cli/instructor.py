"""Teaching: editions, pack, homework, mark, gradebook and contest."""

import argparse


def editions(options: argparse.Namespace) -> None:
    from course.teaching.editions import write_editions

    write_editions(options.folder)
    print(f"The slides and the solutions are in {options.folder}")


def pack(options: argparse.Namespace) -> None:
    from course.teaching.pack import write_pack

    write_pack(options.folder, options.systems, options.python)
    print(f"The pack is in {options.folder}. Its README.txt says how to install from it.")


def homework(options: argparse.Namespace) -> None:
    from course.teaching.homework import hand_out
    from course.teaching.roster import read_roster

    students = options.students
    if options.roster:
        students += read_roster(options.roster).get_unique_names()
    print(f"{len(hand_out(options.folder, students))} notebooks added to {options.folder}")


def mark(options: argparse.Namespace) -> None:
    from course.teaching.marking import mark_submissions

    counts = mark_submissions(options.folder, options.out, options.timeout)
    print(
        f"Files marked: {counts.marked}. Marked before: {counts.marked_before}. "
        f"The marks are in {options.out}"
    )
    if counts.superseded:
        print(f"Earlier attempts: {counts.superseded}. Only a student's latest attempt counts.")
    if counts.unreadable:
        print(f"Files that could not be marked: {counts.unreadable}. Their rows say why.")
    print(f"The notes for the students are in {options.out.with_suffix('')}-feedback")


def gradebook(options: argparse.Namespace) -> None:
    from course.teaching.gradebook import export_gradebook

    print(export_gradebook(options.sheet, options.roster, options.assignment))


def contest(options: argparse.Namespace) -> None:
    from course.teaching.contest import new, score

    folder = options.folder
    if options.step == "new":
        is_there = (folder / "sealed").exists()
        new(folder, options.seed)
        print(f"{folder} holds a contest already, which is kept." if is_there else "It is ready.")
        print(f"Give the students {folder / 'handout'}, and nothing else.")
        print(f"Put their files of predictions in {folder / 'entries'}")
    else:
        print(score(folder, options.step == "final", options.allow_unscored))
        print(f"The page for the projector is {folder / options.step}.html")
