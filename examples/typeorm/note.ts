import { uuidv7 } from 'keywright'
import { Key, Version } from 'keywright/typeorm'
import { Column, Entity } from 'typeorm'

export const noteIds = uuidv7()

@Entity('notes')
export class Note {
  @Key(noteIds) id!: string
  @Version({ required: true }) version!: number
  @Column('text') text!: string
}
