# Regions and timers through the C++ and Fortran interfaces.
if ! command -v gfortran >/dev/null; then
    echo "  skipped: needs gfortran"
    exit
fi
gfortran -O2 -c "$(find "$STAGE" -name stepwatch.f90)" "$SOURCE_DIR/bench/languages.f90"
CC=$CXX build languages.cpp stepwatch.o languages.o -lgfortran
stepwatch -o /dev/null ./languages
