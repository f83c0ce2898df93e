@echo off
rem The same as ./run, for Windows. This file only finds a Python: the rest is in scripts\run.py.
setlocal
set "script=%~dp0scripts\run.py"
set "python="

call :consider "%~dp0.course-env\Scripts\python.exe"
call :consider py -3.12
call :consider python
call :consider py -3
if not defined python goto missing

%python% -I "%script%" %*
set status=%errorlevel%
goto end

:consider
if defined python exit /b
call %* -I "%script%" --suits >nul 2>nul
if %errorlevel% equ 0 set python=%*
exit /b

:missing
echo Install Python 3.11 or later from https://www.python.org/downloads/, then try again. 1>&2
set status=1

:end
rem After a double click, the window would close before anyone had read it.
if %status% neq 0 if "%~1"=="" pause
exit /b %status%
