name: impatient
